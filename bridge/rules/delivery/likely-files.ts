import { join, resolve } from 'node:path'
import { pathsIn } from '#core/map/paths-in-text'
import type { Effects } from '#core/permissions/effects'
import type { ToolCall } from '#core/permissions/types'
import { isDirectory, isFile } from '../../base/files'
import { projectFiles, type ProjectFile } from './project-paths'

// The files that an agent will probably change. Sending their rules early saves holding the write.

interface Where {
  projectRoot: string
  cwd: string
}

/** A message that names more is a log or a listing. */
const mostNamed = 20
/** A search that finds more has not narrowed anything down yet. */
const mostFound = 5
const longestText = 20_000
/** A name such as Node.js, which only looks like a file. */
const productName = /^[A-Z]\w+\.js$/

/** The files that a message or a ticket names, which need not exist yet. A folder stands for any file in it. */
export function filesNamedIn(text: string, { projectRoot, cwd }: Where): ProjectFile[] {
  const named = pathsIn(text.slice(0, longestText)).filter((path) => !productName.test(path))
  if (named.length > mostNamed) return []
  const paths = named.map((path) => {
    const real = resolve(cwd, path)
    return path.endsWith('/') || isDirectory(real) ? join(real, '_') : real
  })
  return projectFiles(projectRoot, paths)
}

/** The files that a search found, read from the start of each line that it printed. */
export function filesFoundBy(
  { calls, runs, canWrite, reads, output = '' }: Effects & { calls: ToolCall[]; output?: string },
  { projectRoot, cwd }: Where,
): ProjectFile[] {
  const isSearchTool = calls.some(({ tool }) => tool === 'Grep' || tool === 'Glob')
  const isSearchCommand = runs && !canWrite && !reads.some(isFile)
  if ((!isSearchTool && !isSearchCommand) || output.length > longestText) return []
  const starts = new Set(output.split('\n').map((line) => resolve(cwd, line.split(':', 1)[0]!.trim())))
  const found = [...starts].filter(isFile)
  return found.length > mostFound ? [] : projectFiles(projectRoot, found)
}
