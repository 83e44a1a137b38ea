import { readFileSync } from 'node:fs'
import { writeFileSync } from 'atomically'
import { z } from 'zod'
import type { ParsedCode } from '#core/map/topology/code-file'
import { orUndefined } from '#core/text/or-undefined'

/** Raise it also when a parser starts to extract something else, so that every file is read again. */
const format = 1
const [tab, newline] = [9, 10]

export interface CachedCode {
  stamp: string
  /** A ParsedCode. As text it takes a third of the memory, and saving costs nothing. */
  json: string
}

/** Undefined if the line is damaged. */
export const codeOf = (json: string) => orUndefined(() => JSON.parse(json) as ParsedCode)

/**
 * What was parsed of each file: a header, then a line `"path"⇥importers⇥stamp⇥json` a file. It can always be
 * made again, so a damaged or older cache counts as empty. A newer one is neither read nor replaced.
 */
export class CodeCache {
  readonly isNewer: boolean = false
  readonly #bytes: Buffer = Buffer.alloc(0)
  readonly #lines = new Map<string, { importers: number; start: number; end: number }>()

  constructor(file: string) {
    try {
      const bytes = (this.#bytes = readFileSync(file))
      let end = bytes.indexOf(newline)
      const header = z.object({ format: z.number() }).parse(JSON.parse(bytes.toString('utf8', 0, end)))
      this.isNewer = header.format > format
      if (header.format !== format) return
      for (let from = end + 1; (end = bytes.indexOf(newline, from)) > 0; from = end + 1) {
        const start = bytes.indexOf(tab, bytes.indexOf(tab, from) + 1)
        const [quoted = '', importers] = bytes.toString('utf8', from, start).split('\t')
        this.#lines.set(String(JSON.parse(quoted)), { importers: Number(importers), start: start + 1, end })
      }
    } catch {
      // Missing, or damaged from here on.
    }
  }

  paths(): Iterable<string> {
    return this.#lines.keys()
  }

  get(path: string): CachedCode {
    const { start = 0, end = 0 } = this.#lines.get(path) ?? {}
    const [stamp = '', json = ''] = this.#bytes.toString('utf8', start, end).split('\t')
    return { stamp, json }
  }

  /** How many files imported it when the cache was written. */
  importers(path: string): number {
    return this.#lines.get(path)?.importers ?? 0
  }
}

export function writeCodeCache(
  file: string,
  entries: Map<string, CachedCode & { targets?: string[] }>,
): void {
  const importers = new Map<string, number>()
  for (const { targets = [] } of entries.values()) {
    for (const path of targets) importers.set(path, (importers.get(path) ?? 0) + 1)
  }
  const lines = [JSON.stringify({ format })]
  for (const [path, { stamp, json }] of entries) {
    lines.push([JSON.stringify(path), importers.get(path) ?? 0, stamp, json].join('\t'))
  }
  writeFileSync(file, `${lines.join('\n')}\n`, { mode: 0o600, timeout: 0, fsync: false })
}
