import { z } from 'zod'
import { messageOf } from '../../text/message-of'
import { readYaml } from '../importers/data-files'
import type { Unreadable } from '../importers/offer'
import type { MapRecord } from '../records'
import { exportFolder } from './folder-name'
import { bundlesOf, pathOf, readRecordFile, splitFile, writeRecordFile } from './record-file'

// Paths here count from the export's folder.

export const indexFile = 'README.md'
const format = 1

export const indexText = `---
format: ${format}
---

# Spec map

This project's rules, specs, phases and tickets, exported from Vibeward, one file each.
A change to these files shows up in each person's Review, and reaches their map once they accept it.
`

export function isRecordFile(path: string): boolean {
  return /^[^/]+\/.+\.md$/i.test(path)
}

/** Throws unless the folder is an export that this version can read. */
export function checkFormat(index: string | undefined): void {
  let found: number
  try {
    found = readYaml(splitFile(index ?? '').yaml, z.object({ format: z.number() })).format
  } catch (error) {
    const cause = index === undefined ? 'It is missing.' : messageOf(error)
    throw new Error(
      `${exportFolder}/${indexFile} does not give the export's format. ${cause} Restore it, or move the folder away.`,
    )
  }
  if (found <= format) return
  throw new Error(
    `${exportFolder}/ was written by a newer Vibeward (format ${found}; this one reads ${format}). It was left untouched: update Vibeward.`,
  )
}

export interface RecordFile {
  id: string
  path: string
  text: string
}

/** The same records give the same files, in whatever order they come. */
export function* recordFiles(records: MapRecord[]): Generator<RecordFile> {
  for (const bundle of bundlesOf(records))
    yield { id: bundle[0].id, path: pathOf(bundle[0]), text: writeRecordFile(bundle) }
}

/** Finds each file's record, and refuses a second file for the same one. */
export function claimer(): (id: string, path: string) => void {
  const paths = new Map<string, string>()
  return (id, path) => {
    const first = paths.get(id)
    if (first !== undefined)
      throw new Error(`It has the same id as ${exportFolder}/${first}. Keep one of the two.`)
    paths.set(id, path)
  }
}

/** The records in an export's files, each with `updatedAt` 0. Throws on a newer format. */
export function readExport(files: ReadonlyMap<string, string>): {
  records: MapRecord[]
  unreadable: Unreadable[]
} {
  checkFormat(files.get(indexFile))
  const records: MapRecord[] = []
  const unreadable: Unreadable[] = []
  const claim = claimer()
  for (const path of [...files.keys()].filter(isRecordFile).sort()) {
    try {
      const bundle = readRecordFile(files.get(path)!)
      claim(bundle[0].id, path)
      records.push(...bundle)
    } catch (error) {
      unreadable.push({ source: `${exportFolder}/${path}`, reason: messageOf(error) })
    }
  }
  return { records, unreadable }
}
