import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { chromium } from '@playwright/test'
import { Machine } from '../support/machine'
import { findChromium } from '../support/tools'
import { realDocuments } from './corpus'
import { timed, type Row } from './row'

/** Rules, tasks, pages and decision records in equal parts. */
function writeDocuments(root: string, count: number): void {
  realDocuments(count).forEach(({ name, content }, at) => {
    const [path, fields] = [
      [`.cursor/rules/${at}.mdc`, `description: Rule ${at}\nglobs: **/part-${at}/*.ts`],
      [`backlog/tasks/task-${at} - a.md`, `id: task-${at}\ntitle: ${JSON.stringify(name)}\nlabels:\n  - web`],
      [`docs/${at % 50}/${at}.md`, `sidebar_position: ${at}`],
      [`docs/adr/${at}-a.md`, 'status: accepted'],
    ][at % 4]
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), `---\n${fields}\n---\n${content}`)
  })
}

/** What a person waits for, each from the click or the save until the app says so. */
async function appRows(count: number): Promise<Row[]> {
  const machine = await Machine.create()
  writeDocuments(machine.project, count)
  const context = await chromium.launchPersistentContext(join(machine.root, 'profile'), {
    executablePath: findChromium(),
    args: ['--disable-background-networking'],
  })
  const [page] = context.pages()
  page.setDefaultTimeout(300_000)
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const rows: Row[] = []
  async function measure(work: string, act: () => unknown, selector: string, text: string): Promise<void> {
    const shown = `new Promise((resolve) => {
      const isShown = () => [...document.querySelectorAll('${selector}')].some((part) => part.textContent.includes('${text}'))
      const look = () => (isShown() ? resolve() : requestAnimationFrame(look))
      look()
    })`
    const ours = [await timed(() => Promise.all([act(), page.evaluate(shown)]))]
    rows.push({
      work: `${work}, ${count.toLocaleString('en')} documents`,
      baseline: '',
      ours,
      theirs: [],
    })
  }
  try {
    await page.goto(await machine.startBridge())
    await page.getByRole('link', { name: 'Context Editor' }).click()
    await measure('Open Import', () => button('Import').click(), 'dialog footer', 'Approve all')
    await measure('Approve all', () => button('Approve all').click(), '.toasts', 'Imported')
    await page.getByRole('link', { name: 'Review' }).click()
    await button('Export map').click({ trial: true })
    await measure('Export the map', () => button('Export map').click(), '.toasts', 'Exported')
    for (const at of [1, 2]) {
      const save = () => machine.write(`docs/new-${at}.md`, `# New ${at}`)
      await measure(
        at === 1 ? 'A new file reaches Review just after that' : 'A new file reaches Review',
        save,
        'a[href="/review"] .count',
        String(at),
      )
    }
  } finally {
    await context.close()
    await machine.dispose()
  }
  return rows
}

export const importRows = async (): Promise<Row[]> => [...(await appRows(1000)), ...(await appRows(10_000))]
