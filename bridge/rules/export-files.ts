import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { writeFileSync } from 'atomically'
import type { Unreadable } from '#core/map/importers/offer'
import { indexFile, isRecordFile } from '#core/map/sharing/export-folder'
import { exportFolder } from '#core/map/sharing/folder-name'
import { limits } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { confine, inAnyCase } from '../base/paths'
import { listFiles } from '../map/files/list-files'
import { pacer } from '../base/pacer'
import { readSource } from '../map/import/read-source'

/** The export's files by their path within it, as `readExport` takes them. None if there is no export. */
export async function readExportFiles(
  root: string,
): Promise<{ files: Map<string, string>; unreadable: Unreadable[] }> {
  const files = new Map<string, string>()
  const unreadable: Unreadable[] = []
  const skip = (path: string, reason: string) =>
    unreadable.push({ source: `${exportFolder}/${path}`, reason })
  const folder = realExportPath(root, '')
  const index = basename(inAnyCase(join(folder, indexFile))[0] ?? indexFile)
  const pace = pacer()
  for (const path of existsSync(folder) ? await listFiles(folder, skip) : []) {
    if (path !== index && !isRecordFile(path)) continue
    try {
      files.set(
        path === index ? indexFile : path,
        readSource(root, `${exportFolder}/${path}`, limits.dataFileBytes).replaceAll('\r\n', '\n'),
      )
    } catch (error) {
      skip(path, messageOf(error))
    }
    await pace()
  }
  return { files, unreadable }
}

/** `from` is the path that the file has had so far. It moves first, so that a crash never leaves two. */
export function writeExportFile(root: string, path: string, text: string, from = path): void {
  const file = realExportPath(root, path)
  mkdirSync(dirname(file), { recursive: true })
  if (from !== path) renameSync(realExportPath(root, from), file)
  writeFileSync(file, text, { fsync: false, timeout: 0 })
}

export function removeExportFile(root: string, path: string): void {
  rmSync(realExportPath(root, path))
}

/** A link in a clone could steer the export into a folder that agents obey. */
function realExportPath(root: string, path: string): string {
  const inside = join(exportFolder, path)
  const real = confine(root, inside)
  if (real !== join(confine(root, ''), inside))
    throw new Error(`${inside} is a link, or lies in one. Remove the link.`)
  return real
}
