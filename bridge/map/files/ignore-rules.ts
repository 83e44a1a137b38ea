import { join, resolve } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { textIfAny } from '../../base/files'

/** Git ignores letter case where the usual file system does. */
const options = { ignorecase: process.platform !== 'linux' }

/** A matcher remembers every path it was asked about, so each folder gets a copy that is then dropped. */
export function copyOf(rules: Ignore): Ignore {
  return ignore(options).add(rules)
}

export function excludeRules(root: string): Ignore {
  return ignore(options).add(textOf(join(gitInfoFolder(root), 'exclude')))
}

/** Adds a folder's .gitignore, rewritten to count from the root so that deeper rules override higher ones. */
export function withIgnoreFile(inherited: Ignore, root: string, folder: string): Ignore {
  const text = textOf(join(root, folder, '.gitignore'))
  if (folder === '') return copyOf(inherited).add(text)
  const base = `/${folder.replace(/[\\*?[\]]/g, '\\$&')}`
  const patterns = text.split(/\r?\n/).flatMap((line) => {
    const negation = line.startsWith('!') ? '!' : ''
    const pattern = line.slice(negation.length)
    if (line.startsWith('#') || /^\/?\s*$/.test(pattern)) return []
    const anchored = pattern.trimEnd().slice(0, -1).includes('/')
    return negation + base + (anchored ? pattern.replace(/^\//, '') : `**/${pattern}`)
  })
  return copyOf(inherited).add(patterns)
}

export function gitInfoFolder(root: string): string {
  const own = gitFolderOf(root)
  return resolve(own, textOf(join(own, 'commondir')).trim(), 'info')
}

/** A second checkout kept inside the project. A submodule's git folder has no `commondir`. */
export function isLinkedWorktree(folder: string): boolean {
  return textOf(join(gitFolderOf(folder), 'commondir')) !== ''
}

export function usesSha256(root: string): boolean {
  return /objectformat\s*=\s*sha256/i.test(textOf(join(gitInfoFolder(root), '../config')))
}

export function gitFolderOf(folder: string): string {
  const pointer = /^gitdir: (.+)/.exec(textOf(join(folder, '.git')))
  return resolve(folder, pointer?.[1] ?? '.git')
}

const textOf = (path: string) => textIfAny(path) ?? ''
