import { test as base, expect, type Page } from '@playwright/test'
import { AppClient } from './app-client'
import { Machine } from './machine'
import { delayInstalling } from './service-worker'

interface Fixtures {
  machine: Machine
  /** The paired app, on a trusted project. */
  app: Page
  /** The same without a browser. */
  client: AppClient
}

export const test = base.extend<Fixtures>({
  machine: async ({}, use, info) => {
    const machine = await Machine.create()
    await use(machine)
    if (info.status !== info.expectedStatus) await info.attach('bridge', { body: machine.bridgeOutput })
    await machine.dispose()
    expect(machine.bridgeOutput).not.toContain('Unexpected failure')
  },

  // Any uncaught error or breach of the content security policy fails the test.
  context: async ({ context }, use) => {
    const faults: string[] = []
    context.on('weberror', (error) => faults.push(String(error.error().stack)))
    await context.exposeFunction('reportBreach', (breach: string) => faults.push(breach))
    await context.addInitScript(() =>
      document.addEventListener('securitypolicyviolation', (event) =>
        (window as any).reportBreach(
          `${event.violatedDirective}: ${event.blockedURI} in ${event.sourceFile}`,
        ),
      ),
    )
    await delayInstalling(context)
    await use(context)
    // Firefox counts a socket that closes, or does not open, as an error of the page.
    expect(faults.filter((fault) => !/connection to (the server at )?ws:/.test(fault))).toEqual([])
  },

  app: async ({ machine, page }, use) => {
    await page.goto(machine.bridge ? await machine.pairingLink() : await startTrusted(machine))
    await expect(page.getByText('Connected', { exact: true })).toBeAttached()
    await use(page)
  },

  client: async ({ machine }, use) => {
    const client = await AppClient.pair(
      machine.bridge ? await machine.pairingLink() : await startTrusted(machine),
    )
    await use(client)
    client.socket.terminate()
  },
})

async function startTrusted(machine: Machine): Promise<string> {
  await machine.vibeward('trust')
  return machine.startBridge()
}

export { expect }
