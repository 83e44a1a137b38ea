import { join } from 'node:path'
import { fixedFolders, globsMatcher, isExclusion } from '#core/map/globs'
import type { Link } from '#core/map/links'
import type { MapHeads } from '#core/map/map-heads'
import { languageOf, type CodeSymbol } from '#core/map/topology/code-file'
import { stands } from '#core/map/topology/edges/automatic-edge'
import { asFolder, rangeOf } from '#core/map/topology/paths'
import { fileViews } from '../files/file-view'
import { stampOf } from '../files/stamp'
import { CodeCache, codeOf } from './code-cache'
import { EdgeFile } from './edge-file'

// What the spec tools say of the topology. It is read from the data folder, so no bridge need run.

const filesWithSymbols = 20
const symbolsPerFile = 8

const edgeFile = fileViews((path) => new EdgeFile(path))
const codeCache = fileViews((path) => new CodeCache(path))

export function automaticEdgesOf(path: string, heads: MapHeads, nodeIds: string[]): Link[] {
  return edgeFile(path)
    .of(nodeIds)
    .filter((edge) => stands(heads, edge))
}

interface Code {
  root: string
  /** Sorted, and with at least the files below those folders. */
  files: (folders: string[]) => Promise<readonly string[]>
  cachePath: string
  /** For a file that has changed since the cache was written. */
  parse: (path: string) => Promise<{ symbols: CodeSymbol[] } | undefined>
}

/** A line for each code file, the most imported first. The first few name their symbols. */
export async function matchingCodeOf(
  { root, files, cachePath, parse }: Code,
  globs: string[],
): Promise<string[]> {
  const cache = codeCache(cachePath)
  const matches = globsMatcher(globs)
  const folders = globs
    .filter((glob) => !isExclusion(glob))
    .map((glob) => asFolder(fixedFolders(glob).join('/')))
  // The rest of the agent's answer is still worth having when the folder cannot be listed.
  const listed = await files(folders).catch(() => [])
  const nearby = folders.flatMap((folder) => listed.slice(...rangeOf(listed, folder)))
  const ranked = [...new Set(nearby)]
    .filter((path) => languageOf(path) && matches(path))
    .sort((a, b) => cache.importers(b) - cache.importers(a))

  async function lineOf(path: string): Promise<string> {
    const { stamp, json } = cache.get(path)
    const code = (stamp === stampOf(join(root, path)) ? codeOf(json) : undefined) ?? (await parse(path))
    return describe(path, code?.symbols ?? [])
  }
  const described = await Promise.all(ranked.slice(0, filesWithSymbols).map(lineOf))
  return described.concat(ranked.slice(filesWithSymbols))
}

const telling: CodeSymbol['kind'][] = ['class', 'function', 'type', 'module', 'method', 'value']

function describe(path: string, symbols: CodeSymbol[]): string {
  const hidden = languageOf(path) === 'go' ? /(^|\.)[a-z_]/ : /(^|\.)[_#]/
  const rank = ({ name, kind }: CodeSymbol) =>
    telling.indexOf(kind) + (hidden.test(name) ? telling.length : 0)
  const names = symbols
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, symbolsPerFile)
    .map(({ name, kind }) => (kind === 'function' || kind === 'method' ? `${name}()` : name))
  if (symbols.length > names.length) names.push(`+${symbols.length - names.length}`)
  return names.length > 0 ? `${path}: ${names.join(', ')}` : path
}
