import { resolve } from 'node:path'
import { readPatch, withContents } from '../patches/patch-calls'
import type { Arguments, Reading } from './profile'

// The pieces from which a profile reads its agent's tools.

export function callOf(tool: string, input: Arguments): Reading {
  const given = Object.entries(input).filter(([, value]) => value !== undefined && value !== null)
  return { calls: [{ tool, input: Object.fromEntries(given) }] }
}

export const pathIn = (cwd: string, path: unknown) =>
  typeof path === 'string' ? resolve(cwd, path) : undefined

/** A whole file, whose text is the argument named `field`. */
export function writeOf(file_path: string | undefined, args: Arguments, field: string): Reading {
  return {
    ...callOf('Write', { file_path, content: args[field] }),
    rewritten: ([call]) => ({ ...args, [field]: call?.input.content }),
  }
}

export function patchOf(cwd: string, args: Arguments, field: string): Reading {
  const patch = typeof args[field] === 'string' ? args[field] : ''
  return {
    ...readPatch(patch, cwd),
    rewritten: (calls) => ({ ...args, [field]: withContents(patch, cwd, calls) }),
  }
}

/** One call for each folder. No agent here can be told which files to leave out. */
export function searchOf(tool: 'Grep' | 'Glob', cwd: string, paths: unknown, input: Arguments): Reading {
  const named = [paths ?? []].flat()
  const calls = (named.length > 0 ? named : [undefined]).flatMap(
    (path) => callOf(tool, { ...input, path: pathIn(cwd, path) }).calls,
  )
  return { calls: calls.map((call) => ({ ...call, searchesDenied: true })) }
}
