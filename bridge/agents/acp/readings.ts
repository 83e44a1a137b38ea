import { resolve } from 'node:path'
import { currentText } from '../file-text'
import { parsePatch, patchText } from '../patches/patch'
import { readPatch, withContents } from '../patches/patch-calls'
import type { Arguments, Reading } from './profile'

// The pieces from which a profile reads its agent's tools.

export function callOf(tool: string, input: Arguments): Reading {
  const given = Object.entries(input).filter(([, value]) => value !== undefined && value !== null)
  return { calls: [{ tool, input: Object.fromEntries(given) }] }
}

/**
 * Makes the paths among the arguments absolute. The call runs with these, so the agent cannot read `~` or `..`
 * differently than was judged.
 */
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

const withLf = (text: unknown) => (typeof text === 'string' ? text.replaceAll('\r\n', '\n') : text)

/** An agent settles for a passage that is only like the one named, and checks would have seen another result. */
export function editOf(
  file_path: unknown,
  old: unknown,
  replacement: unknown,
  replace_all?: unknown,
): Reading {
  const old_string = withLf(old)
  const reading = callOf('Edit', { file_path, old_string, new_string: withLf(replacement), replace_all })
  const text = typeof file_path === 'string' && currentText(file_path)?.replaceAll('\r\n', '\n')
  if (!text || typeof old_string !== 'string') return reading
  const at = text.indexOf(old_string)
  if (at < 0)
    return {
      ...reading,
      problem: 'The text to replace is not in the file. Read it again, and copy it exactly.',
    }
  if (!replace_all && text.includes(old_string, at + 1))
    return {
      ...reading,
      problem: 'The text to replace is in the file more than once. Give more lines around it.',
    }
  return reading
}

/** Each agent forgives other slips in a patch, so it runs the patch as it was read here. */
export function patchOf(cwd: string, args: Arguments, field: string): Reading {
  const files = parsePatch(typeof args[field] === 'string' ? args[field] : '').map((file) => ({
    ...file,
    path: file.path.trim(),
    movedTo: file.action === 'Update' ? file.movedTo?.trim() : undefined,
  }))
  const patch = patchText(files)
  const paths = files.flatMap(({ path, movedTo }) => [path, movedTo ?? path])
  const stray = files
    .flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines))
    .find((line) => /^[^ +-]|^\s*\*\*\* End Patch/.test(line))
  return {
    ...readPatch(patch, cwd),
    ...(paths.some((path) => /^~|(^|\/)\.\.(\/|$)|\p{Cc}/u.test(path)) && {
      problem: 'Name each file of a patch without "~", ".." or control characters.',
    }),
    ...(stray !== undefined && { problem: `This line of the patch cannot be read: ${stray}` }),
    args: { ...args, [field]: patch },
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
