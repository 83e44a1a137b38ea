import { doubt, quoted, type Doubt, type FileUse } from './parts'
import type { CallFolders } from './types'

const maxPathLength = 4096
const maxPathDepth = 100

export const segmentsOf = (path: string) => path.split('/').filter((name) => name !== '' && name !== '.')

export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1)

export const joined = (folder: string, path: string) => (path.startsWith('/') ? path : `${folder}/${path}`)

/** Takes `.` and `..` out of an absolute path without looking at the disk. */
export function normalized(path: string): string {
  const kept: string[] = []
  for (const name of segmentsOf(path)) {
    if (name === '..') kept.pop()
    else kept.push(name)
  }
  return `/${kept.join('/')}`
}

export function isInside(folder: string, path: string): boolean {
  return path.startsWith(folder) && (folder === '/' || (path[folder.length] ?? '/') === '/')
}

export const isInsideAny = (folders: string[], path: string | undefined) =>
  path !== undefined && folders.some((folder) => isInside(folder, path))

/** For restrictions: on macOS, spellings that differ only in case or accent encoding are one file. */
export const folded = (text: string) => text.normalize('NFC').toUpperCase().toLowerCase()

export const spellingsOf = ({ named, real }: FileUse) => (real && real !== named ? [named, real] : [named])

export function realPathOf(path: string, place: CallFolders): string | undefined {
  if (path.length > maxPathLength || path.includes('\0')) return undefined
  const names = segmentsOf(path)
  return names.length > maxPathDepth ? undefined : place.realPath(`/${names.join('/')}`)
}

export type FileRole = Omit<FileUse, 'kind' | 'named' | 'real'>

/** The part for a file at an absolute path. If its links cannot be followed, also a doubt, so that the call asks. */
export function fileParts(path: string, role: FileRole, place: CallFolders): (FileUse | Doubt)[] {
  const file: FileUse = { kind: 'file', ...role, named: normalized(path), real: realPathOf(path, place) }
  if (file.real !== undefined || role.guessed) return [file]
  return [file, doubt('unreadable', `${quoted(path)} is a link that leads nowhere, or no usable path.`)]
}
