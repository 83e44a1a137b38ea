import { existsSync, readdirSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { orUndefined } from '#core/text/or-undefined'
import { currentText } from '../file-text'

const ownNames = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md']
const mostFiles = 500

const above = (folder: string): string[] =>
  dirname(folder) === folder ? [] : [folder, ...above(dirname(folder))]

/** What Claude, started in `cwd`, probably loads for these folders. It says afterwards what it really loaded. */
export function instructionFiles(cwd: string, folders: string[]): string[] {
  // It reads `AGENTS.md` files only where it starts with no `CLAUDE.md`.
  const hasOwn = above(cwd).some((folder) => existsSync(join(folder, 'CLAUDE.md')))
  const names = hasOwn || existsSync(join(cwd, '.claude/CLAUDE.md')) ? ownNames : [...ownNames, 'AGENTS.md']
  const files = new Set(
    folders.flatMap((folder) => [
      ...names.map((name) => join(folder, name)).filter((path) => existsSync(path)),
      ...rulesIn(join(folder, '.claude/rules')),
    ]),
  )
  // With a plugin folder, the CLI reports the `AGENTS.md` files that it started with only after the first message. That
  // is too late to leave their rules out of that message, so they are predicted here.
  for (const path of names === ownNames ? [] : above(cwd).map((folder) => join(folder, 'AGENTS.md')))
    if (existsSync(path)) files.add(path)
  for (const file of files) {
    // Not every include is loaded: `.mdc` files, for one, are not.
    for (const [, included = ''] of currentText(file)?.matchAll(/(?<!\S)@([^\s`@]+\.(?:md|txt))\b/g) ?? []) {
      if (files.size < mostFiles) files.add(resolve(dirname(file), included))
    }
  }
  return [...files]
}

function rulesIn(folder: string): string[] {
  const names = orUndefined(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? []
  return names.filter((name) => name.endsWith('.md')).map((name) => join(folder, name))
}
