import type { BrowserContext, Page } from '@playwright/test'

/** Installing the app caches all of its files, which few tests need. So it waits for `waitUntilInstalled`. */
export async function delayInstalling(context: BrowserContext): Promise<void> {
  await context.addInitScript(() => {
    const workers = navigator.serviceWorker
    if (!workers || workers.controller) return
    const register = workers.register.bind(workers)
    const asked = new Promise((resolve) => addEventListener('install-now', resolve))
    workers.register = (...args) => asked.then(() => register(...args))
  })
}

/** From now on the app opens without the bridge. */
export async function waitUntilInstalled(page: Page): Promise<void> {
  await page.waitForFunction(() => {
    dispatchEvent(new Event('install-now'))
    return navigator.serviceWorker.controller !== null
  })
}
