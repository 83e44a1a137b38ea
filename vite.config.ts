import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { defineConfig, type UserConfig } from 'vite'
import solid from 'vite-plugin-solid'
import { icons } from './.ci/icons.ts'
import { licenceNotice } from './.ci/licences.ts'
import { serviceWorker } from './.ci/service-worker.ts'

function sourceDigest(): string {
  const hash = createHash('sha256')
  for (const folder of ['app', 'bridge', 'core', 'workers']) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    for (const file of files.filter((name) => /(?<!\.test)\.(tsx?|lua|css)$/.test(name)).sort()) {
      hash.update(readFileSync(join(folder, file)))
    }
  }
  return hash.digest('hex').slice(0, 8)
}

const define = { SOURCE_DIGEST: JSON.stringify(sourceDigest()) }

// Every package is bundled, so an installed Vibeward needs no node_modules.
const bridge: UserConfig = {
  define,
  publicDir: false,
  ssr: { noExternal: true },
  plugins: [
    licenceNotice().write,
    {
      name: 'mark-as-commonjs',
      generateBundle() {
        this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' })
      },
    },
  ],
  resolve: {
    alias: [
      { find: /^.*\/ajv-provider\.js$/, replacement: resolve('bridge/mcp/no-ajv.ts') },
      { find: '../utils/logger', replacement: resolve('bridge/neovim/silent-logger.ts') },
      // The same code as modules, of which the unused ones are left out.
      { find: /^yaml$/, replacement: resolve('node_modules/yaml/browser/index.js') },
    ],
  },
  build: {
    ssr: true,
    ssrEmitAssets: true,
    target: 'node20',
    outDir: 'dist/bridge',
    rolldownOptions: {
      input: {
        cli: 'bridge/cli.ts',
        'snapshot-worker': 'bridge/map/snapshot-worker.ts',
        'checker-worker': 'bridge/rules/checks/checker-worker.ts',
        'edges-worker': 'bridge/map/topology/edges-worker.ts',
        'graph-worker': 'bridge/map/topology/graph-worker.ts',
      },
      // Ships the parsers' wasm files.
      experimental: { resolveNewUrlToAsset: true },
      // Tree-sitter's loader holds an eval.
      checks: { eval: false, pluginTimings: false },
      // CommonJS starts sooner.
      output: {
        format: 'cjs',
        // One other character would double a file's size in memory.
        charset: 'ascii',
        // Less to compile at each start. Names stay, for the stack traces in the log.
        minify: { mangle: false, compress: false, codegen: true },
        dynamicImportInCjs: false,
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
      },
    },
  },
}

// The service worker is built apart, and the icons are made by a plugin.
const appLicences = licenceNotice([
  ...['core', 'precaching', 'routing', 'strategies'].map((part) => `workbox-${part}`),
  '@iconify-json/lucide',
])

const app: UserConfig = {
  define,
  root: 'app',
  publicDir: '../public',
  // Fonts stay files: the content security policy allows none inline.
  build: {
    outDir: '../dist/app',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // A request costs more than its bytes, even from the service worker, so a chat opens with four files.
    cssCodeSplit: false,
    rolldownOptions: {
      checks: { pluginTimings: false },
      output: {
        codeSplitting: {
          // Each takes what it imports, less what an earlier one has.
          groups: [
            { name: 'shell', tags: ['$initial'] },
            { name: 'chats', test: /\/(Chats|WaitingCount|ReviewCount)\.tsx$/ },
            { name: 'chat', test: /\/ChatView\.tsx$/ },
          ],
        },
      },
    },
  },
  worker: { format: 'es', plugins: () => [appLicences.collect] },
  plugins: [appLicences.write, solid(), icons(), serviceWorker(resolve('workers/service-worker.ts'))],
}

export default defineConfig(({ isSsrBuild }) => (isSsrBuild ? bridge : app))
