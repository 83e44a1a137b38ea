import { defineConfig } from '@playwright/test'
import { soaking } from './e2e/soak/seed'
import { findChromium, findHeadlessShell } from './e2e/support/tools'

export default defineConfig({
  testDir: 'e2e',
  testMatch: soaking ? 'soak/*.soak.ts' : '**/*.spec.ts',
  fullyParallel: true,
  // Tests wait on other processes for half of their time.
  workers: 4,
  timeout: 240_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
  use: {
    actionTimeout: 60_000,
    launchOptions: {
      executablePath: findHeadlessShell() ?? findChromium(),
      args: ['--disable-background-networking'],
    },
  },
})
