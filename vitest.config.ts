import solid from 'vite-plugin-solid'
import { defineConfig } from 'vitest/config'
import { icons } from './.ci/icons.ts'
import { soaking } from './e2e/soak/seed.ts'

export default defineConfig({
  // Without the plugin, Solid's memos never update under Node.
  plugins: [solid(), icons()],
  define: { SOURCE_DIGEST: '"test"' },
  test: {
    environment: 'node',
    maxWorkers: '100%',
    include: ['{core,bridge,app,workers,e2e}/**/*.test.ts'],
    setupFiles: soaking ? ['e2e/soak/more-runs.ts'] : [],
    testTimeout: soaking ? 1_800_000 : 120_000,
    hookTimeout: 120_000,
  },
})
