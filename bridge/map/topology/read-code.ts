import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { ParsedCode } from '#core/map/topology/code-file'
import type { Workspace } from '#core/map/topology/resolve/workspace'
import { limits, refuseOver } from '#core/protocol/limits'
import { orUndefined } from '#core/text/or-undefined'
import { confine } from '../../base/paths'
import { parseCode, unparsed } from './parse/parse-code'

const decoder = new TextDecoder()

function readText(path: string): string {
  const stats = statSync(path)
  if (!stats.isFile()) throw new Error('It is not a plain file.')
  refuseOver(limits.codeFileBytes, stats.size, 'The file')
  return decoder.decode(readFileSync(path))
}

/** `path` is one of the project's listed files. */
export async function readCode(root: string, path: string): Promise<ParsedCode> {
  let text
  try {
    text = readText(join(root, path))
  } catch (error) {
    return unparsed(error)
  }
  return parseCode(path, text)
}

export function workspaceOnDisk(root: string, files: readonly string[]): Workspace {
  const listed = new Set(files)
  return {
    files,
    has: (path) => listed.has(path),
    read: (path) => orUndefined(() => readText(confine(root, path))),
  }
}
