import { lstatSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { formats } from '#core/map/importers/formats'
import type { Offer, Unreadable } from '#core/map/importers/offer'
import { formatOf, type ScanProgress } from '#core/map/importers/scan'
import { exportFolder } from '#core/map/sharing/folder-name'
import { messageOf } from '#core/text/message-of'
import { confine, isInside } from '../../base/paths'
import { listFiles } from '../files/list-files'
import { pacer } from '../../base/pacer'
import { scanFiles } from './scan-files'

const toolPlaces = formats.flatMap((format) => format.evenIfIgnored ?? [])

interface ScanOptions {
  /** The project's files, if they are already known. */
  files?: readonly string[]
  signal?: AbortSignal
  onProgress?: (progress: ScanProgress) => void
}

/** What import would offer. It only reads, and runs nothing: the folder may be untrusted. */
export async function scanProject(
  root: string,
  { files, signal, onProgress }: ScanOptions = {},
): Promise<Offer> {
  const skipped = new Map<string, string>()
  const listed = new Set(files ?? (await listFiles(root, (path, reason) => skipped.set(path, reason))))
  const paths = new Set(listed)
  await addToolFiles(root, paths, skipped)
  const { tree, offer } = await scanFiles(root, [...paths].sort(), pacer(signal), onProgress)
  const missed: Unreadable[] = [...skipped]
    .filter(
      ([path]) =>
        path.endsWith('/') ||
        toolPlaces.includes(path) ||
        formatOf(path, tree) ||
        formatOf(`${path}/page.md`, tree),
    )
    .map(([source, reason]) => ({ source, reason }))
  const isIgnored = (path: string) => paths.has(path) && !listed.has(path)
  const items = offer.items.map((item) =>
    isIgnored(item.source) ? { ...item, ignored: true as const } : item,
  )
  return { items, unreadable: [...missed, ...offer.unreadable], hasSharedMap: tree.hasFolder(exportFolder) }
}

/** Changes whenever one of the tools' own files does. */
export async function toolFileStamps(root: string): Promise<string[]> {
  const paths = new Set<string>()
  await addToolFiles(root, paths, new Map())
  return [...paths].map(
    (path) => `${path} ${lstatSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs}`,
  )
}

/** People often git-ignore their tools' folders, or link them to a shared one. Each is listed as its own root. */
async function addToolFiles(root: string, paths: Set<string>, skipped: Map<string, string>): Promise<void> {
  const places = new Set(toolPlaces)
  const entered = new Set<string>()
  for (const place of places) {
    try {
      if (!isThere(join(root, place))) continue
      const real = confine(root, place)
      if (isInside(real, confine(root, dirname(place)))) throw new Error(`${place} is a link that loops.`)
      if (!statSync(real).isDirectory()) paths.add(place)
      else if (!entered.has(real)) {
        entered.add(real)
        // A link that leaves this folder may still lead into the project, so it is queued to be listed by itself.
        const files = await listFiles(real, (path) => places.add(`${place}/${path}`.replace(/\/$/, '')))
        for (const file of files) paths.add(`${place}/${file}`)
      }
    } catch (error) {
      if (!skipped.has(`${place}/`)) skipped.set(place, messageOf(error))
    }
  }
}

function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch (error) {
    // A loop or a locked folder on the way is worth reporting; a file where a folder could be is not.
    return (error as NodeJS.ErrnoException).code !== 'ENOTDIR'
  }
}
