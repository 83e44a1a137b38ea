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
  /** Since 0.2.0. */
  ticketChatId?: string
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
  const written = here(machine.read(join(machine.root, 'written.json')))
  return {
    ...JSON.parse(written, (key, value) => (key === 'valueEncoded' ? spelledOut(value) : value)),
    root,
  }
}

let lastId = 0

/** Playwright 1.66, which saved the first release's IndexedDB, writes as `['o', key, value]` what 1.64 spells out. */
function spelledOut(value: any): unknown {
  if (!Array.isArray(value)) return value
  const [kind, ...encoded] = value
  const items = encoded.map(spelledOut)
  const pairs = items.flatMap((k, at) => (at % 2 === 0 ? { k, v: items[at + 1] } : []))
  return { [kind]: kind === 'o' || kind === 'm' ? pairs : items, id: ++lastId }
}

/** Every kind of file in the data folder, with `*` for an id. */
export function kindsIn(dataFolder: string): string[] {
  const kinds = [
    ...filesUnder(dataFolder, (path) => !/^(run|snapshots\/scratch|bridge\.log)$/.test(path)),
  ].map((name) =>
    name
      .replace(/^(snapshots\/turns|changes\/\w+|chat-copies)\/.*/, '$1/*')
      .replace(/\b(images|rewinds|proposed|usage|verdicts\/[^/]+)\/[^/]+$/, '$1/*')
      .replace(/^(chats|maps|review|topology|trash|verdicts|reverts\/done|rules\/sessions)\/[^/]+/, '$1/*'),
  )
  return [...new Set(kinds)].sort()
}
