import { resolve } from 'node:path'
import { parsePatch } from '../patches/patch'
import { readPatch, withContents } from '../patches/patch-calls'
import type { Arguments, Reading } from './profile'

// The pieces from which a profile reads its agent's tools.

export function callOf(tool: string, input: Arguments): Reading {
  const given = Object.entries(input).filter(([, value]) => value !== undefined && value !== null)
  return { calls: [{ tool, input: Object.fromEntries(given) }] }
}

/** The call runs with these, so the agent's own reading of `~` or `..` cannot lead elsewhere than was judged. */
export function withWholePaths(args: Arguments, fields: string[], cwd: string): Arguments {
  const whole = (path: unknown): unknown =>
    Array.isArray(path) ? path.map(whole) : typeof path === 'string' ? resolve(cwd, path) : path
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, fields.includes(name) ? whole(value) : value]),
  )
}

/** A whole file, whose text is the argument named `field`. */
export function writeOf(file_path: unknown, args: Arguments, field: string): Reading {
  return {
    ...callOf('Write', { file_path, content: args[field] }),
    rewritten: ([call]) => ({ ...args, [field]: call?.input.content }),
  }
}

export function patchOf(cwd: string, args: Arguments, field: string): Reading {
  const patch = typeof args[field] === 'string' ? args[field] : ''
  const isVague = parsePatch(patch).some(({ path, movedTo = '' }) =>
    [path, movedTo].some((each) => /^\s*~|(^|\/)\.\.(\/|$)/.test(each)),
  )
  return {
    ...readPatch(patch, cwd),
    ...(isVague && { problem: 'Name each file of a patch without "~" or "..".' }),
    rewritten: (calls) => ({ ...args, [field]: withContents(patch, cwd, calls) }),
  }
}

/** One call for each folder. No agent here can be told which files to leave out. */
export function searchOf(tool: 'Grep' | 'Glob', paths: unknown, input: Arguments): Reading {
  const named = [paths ?? []].flat()
  const calls = (named.length > 0 ? named : [undefined]).flatMap(
    (path) => callOf(tool, { ...input, path }).calls,
  )
  return { calls: calls.map((call) => ({ ...call, searchesDenied: true })) }
}
