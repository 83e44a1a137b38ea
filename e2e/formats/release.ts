import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { extract } from 'tar'
import { filesUnder } from '../../bridge/base/files-under'
import type { MapRecord } from '../../core/map/records'
import type { Machine } from '../support/machine'
import { checkout } from '../support/tools'

export const releasesFolder = join(checkout, 'e2e/formats/releases')
export const releases = () =>
  readdirSync(releasesFolder)
    .map((name) => name.replace('.tar.gz', ''))
    .sort(new Intl.Collator('en', { numeric: true }).compare)

/** What a release's files were written under, and what they must still say. */
export interface Written {
  at: number
  root: string
  origin: string
  projectId: string
  chatId: string
  patch: string
  records: MapRecord[]
  /** Playwright's storage state: IndexedDB and localStorage. */
  browser: any
}

/** Lays a release's data folder, project and backup over a machine, as if written there a moment ago. */
export function installRelease(machine: Machine, release: string): Written {
  extract({ file: join(releasesFolder, `${release}.tar.gz`), cwd: machine.root, sync: true, noMtime: true })
  const { at, root, origin }: Written = JSON.parse(machine.read(join(machine.root, 'written.json')))
  const here = (text: string) => text.replaceAll(root, machine.root).replaceAll(origin, machine.origin)
  for (const name of filesUnder(machine.root, (path) => !path.includes('.git/'))) {
    if (!/\.(jsonl?|md|patch)$/.test(name) || name === 'written.json') continue
    const path = join(machine.root, name)
    // Or deleted chats would expire, and scheduled ones go out, as the release ages.
    const later = (_: string, key: string, time: string) => `${key}${Number(time) + Date.now() - at}`
    machine.write(path, here(readFileSync(path, 'utf8')).replace(/("(?:at|resetsAt)": )(\d{13})/g, later))
  }
  return { ...JSON.parse(here(machine.read(join(machine.root, 'written.json')))), root }
}

/** Every kind of file in the data folder, with `*` for an id. */
export function kindsIn(dataFolder: string): string[] {
  const kinds = [
    ...filesUnder(dataFolder, (path) => !/^(run|snapshots\/scratch|bridge\.log)$/.test(path)),
  ].map((name) =>
    name
      .replace(/^(snapshots\/turns|changes\/\w+)\/.*/, '$1/*')
      .replace(/\b(images|rewinds|proposed|verdicts\/[^/]+)\/[^/]+$/, '$1/*')
      .replace(/^(chats|maps|review|topology|trash|verdicts|reverts\/done|rules\/sessions)\/[^/]+/, '$1/*'),
  )
  return [...new Set(kinds)].sort()
}
