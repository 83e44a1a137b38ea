import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { checkout } from '../support/tools'
import { installedApp, start, type App } from './installed-app'
import { phrases } from './map-machine'
import { interleave, percentile, type Row } from './row'
import { and, p95Under, slowerBy, under } from './targets'

/** All the script that the page has fetched by the time that Chats is usable. */
async function firstLoadKb(app: App): Promise<number> {
  const usableAt = await start(app, '/')
  const urls = await app.page.evaluate<string[]>(
    `performance.getEntriesByType('resource').filter(({ startTime }) => startTime < ${usableAt}).map(({ name }) => name)`,
  )
  const scripts = [...new Set(urls)].filter((url) => url.endsWith('.js'))
  const sizes = scripts.map(
    (url) => gzipSync(readFileSync(join(checkout, 'dist/app', new URL(url).pathname))).length,
  )
  return sizes.reduce((total, size) => total + size) / 1000
}

/** What the socket carries both ways for one edit. */
async function bytesOfOneEdit(app: App): Promise<number> {
  const before = app.traffic.bytes
  await syncOneEdit(app)
  await app.page.waitForTimeout(1000)
  return app.traffic.bytes - before
}

/** From a click on a switch until the bridge has the edit on disk. */
async function syncOneEdit({ page, client }: App): Promise<number> {
  const stored = once(client, 'mapChanged').then(() => performance.timeOrigin + performance.now())
  const before = await page.getByRole('switch').first().getAttribute('aria-checked')
  const clicked = await page.evaluate<number>(
    "document.querySelector('.node-row [role=switch]').click(), performance.timeOrigin + performance.now()",
  )
  const took = (await stored) - clicked
  await page.waitForFunction(`document.querySelector('.node-row [role=switch]').ariaChecked !== '${before}'`)
  return took
}

/** The time between frames while the list moves ten rows in each. */
function scrollFrames({ page }: App): Promise<number[]> {
  return page.evaluate(`(async () => {
    const list = document.querySelector('.item-list')
    const frames = []
    for (let last = await new Promise(requestAnimationFrame); frames.length < 100; ) {
      list.scrollTop = (list.scrollTop + 460) % (list.scrollHeight - list.clientHeight)
      const now = await new Promise(requestAnimationFrame)
      frames.push(now - last)
      last = now
    }
    return frames
  })()`)
}

/** From each key to its results being in the page. A key that changes no result is not counted. */
async function keystrokes({ page }: App, count: number): Promise<number[]> {
  await page.getByRole('link', { name: 'Search' }).click()
  await page.getByRole('searchbox').fill('the')
  await page.locator('.search-result').first().waitFor()
  const query = phrases(count, 3)
  const typed = Array.from({ length: 2 }, query)
  return page.evaluate(`(async () => {
    const input = document.querySelector('input[type=search]')
    const times = []
    let shown
    new MutationObserver(() => (shown = performance.now()))
      .observe(document.querySelector('.search-results'), { childList: true, characterData: true, subtree: true })
    for (const text of ${JSON.stringify(typed)}) for (let length = 2; length <= text.length; length++) {
      const began = (shown = performance.now())
      input.value = text.slice(0, length)
      input.dispatchEvent(new InputEvent('input', { bubbles: true }))
      await new Promise((typedOn) => setTimeout(typedOn, 150))
      if (shown > began) times.push(shown - began)
    }
    return times
  })()`)
}

export async function mapAppRows(): Promise<Row[]> {
  const apps: App[] = []
  try {
    for (const count of [0, 10, 10_000]) apps.push(await installedApp(count, count === 10_000 ? 2000 : 0))
    const [none, ten, large] = apps
    const script = await firstLoadKb(none)
    const chats = await interleave(
      5,
      () => start(large, '/'),
      () => start(none, '/'),
    )
    for (const app of [ten, large]) await start(app, '/context')
    const syncs = await interleave(
      11,
      () => syncOneEdit(large),
      () => syncOneEdit(ten),
    )
    const [bytes, amongTen] = [await bytesOfOneEdit(large), await bytesOfOneEdit(ten)]
    const scrolling = { ours: await scrollFrames(large), theirs: [] }
    const typing = { ours: await keystrokes(large, 10_000), theirs: [] }
    const longest = `The longest frame took ${percentile(scrolling.ours, 1).toFixed(0)} ms`
    // oxfmt-ignore
    return [
      { work: 'Installed app to usable Chats, 10,000 nodes and 2,000 chats', baseline: 'With none', ...chats, target: slowerBy(1.5) },
      { work: 'First-load script, gzipped', baseline: '', ours: [script], theirs: [], unit: 'KB', target: under(150, 'KB') },
      { work: 'One edit from click to the replica, 10,000 nodes', baseline: 'Among 10', ...syncs, target: and(slowerBy(2), 'the same bytes', bytes < amongTen * 1.05), note: `${bytes} bytes against ${amongTen}` },
      { work: 'A frame of the scrolling node list, 10,000 nodes', baseline: '', ...scrolling, target: p95Under(18), note: longest },
      { work: 'Keystroke to search results, 10,000 nodes', baseline: '', ...typing, target: under(17) },
    ]
  } finally {
    for (const { context, machine } of apps) {
      await context.close()
      await machine.dispose()
    }
  }
}
