import { languageOf, type ResolvedImport } from '#core/map/topology/code-file'
import { importResolver } from '#core/map/topology/resolve/resolver'
import { possibleImports } from './parse/javascript'
import { parseCode } from './parse/parse-code'
import { workspaceOnDisk } from './read-code'

/**
 * Gives the resolved imports of any content at any path, saved or not, with no bridge, worker or cache.
 * `files` is the project's sorted list. A Go import leads to every file of its package.
 * With `matter`, it may give none for a file whose imports cannot matter, which saves parsing it.
 */
export function importsReader(root: string, files: readonly string[]) {
  const resolve = importResolver(workspaceOnDisk(root, files))
  return async (
    path: string,
    content: string,
    matter?: (imports: ResolvedImport[]) => boolean,
  ): Promise<ResolvedImport[]> => {
    const isScript = ['typescript', 'tsx'].includes(languageOf(path) ?? '')
    const possible = matter && isScript && possibleImports(content)
    if (possible && !matter(resolve(path, possible))) return []
    const { imports, problem } = await parseCode(path, content)
    if (problem) throw new Error(`The imports of ${path} cannot be read. ${problem}`)
    return resolve(path, imports)
  }
}
