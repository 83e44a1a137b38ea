import type { KnipConfig } from 'knip'
import tools from './tools/package.json' with { type: 'json' }

const toolCommands = ['oxlint', 'oxfmt', 'depcruise', 'tsx', 'tsc', 'vitest', 'playwright', 'knip']

const root = {
  entry: [
    'bridge/mcp/no-ajv.ts',
    'app/main.tsx',
    'workers/*.ts',
    'e2e/**/*.spec.ts',
    'e2e/soak/*.soak.ts',
    'e2e/soak/more-runs.ts',
    'e2e/crashes/*.cjs',
    'e2e/formats/write-release.ts',
  ],
  ignoreBinaries: ['unshare', 'nsenter', 'script', 'codex', ...toolCommands],
  ignoreDependencies: [
    '@fontsource-variable/inter',
    '@iconify-json/lucide',
    ...Object.keys(tools.devDependencies),
  ],
  vitest: true,
  playwright: true,
  'dependency-cruiser': true,
}

export default {
  workspaces: { '.': root },
  // That workspace only lists packages, which are used from the root.
  ignoreWorkspaces: ['tools'],
  ignoreExportsUsedInFile: { interface: true, type: true },
} satisfies KnipConfig
