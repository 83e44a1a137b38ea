import { writeFileSync } from 'atomically'
import { z } from 'zod'
import type { ParsedCode } from '#core/map/topology/code-file'
import { orUndefined } from '#core/text/or-undefined'
import { OpenFile } from '../../base/open-file'

/** Raise it also when a parser starts to extract something else, so that every file is read again. */
const format = 1
const Header = z.object({ format: z.number() })
const tab = 9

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
  readonly #lines = new Map<string, { importers: number; rest: Buffer }>()

  constructor(path: string) {
    let file: OpenFile | undefined
    try {
      file = new OpenFile(path)
      for (const [line, at] of file.lines()) {
        if (at > 0) {
          this.#add(line)
          continue
        }
        const header = Header.parse(JSON.parse(line.toString()))
        this.isNewer = header.format > format
        if (header.format !== format) return
      }
    } catch {
      // Missing, or damaged from here on.
    } finally {
      file?.close()
    }
  }

  paths(): Iterable<string> {
    return this.#lines.keys()
  }

  get(path: string): CachedCode {
    const [stamp = '', json = ''] = this.#lines.get(path)?.rest.toString().split('\t') ?? []
    return { stamp, json }
  }

  /** How many files imported it when the cache was written. */
  importers(path: string): number {
    return this.#lines.get(path)?.importers ?? 0
  }

  #add(line: Buffer): void {
    const end = line.indexOf(tab, line.indexOf(tab) + 1)
    const [quoted = '', importers] = line.toString('utf8', 0, end).split('\t')
    const rest = line.subarray(end + 1, -1)
    this.#lines.set(String(JSON.parse(quoted)), { importers: Number(importers), rest })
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
