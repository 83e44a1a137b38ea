import { languageOf, type Language, type ResolvedImport, type WrittenImport } from '../code-file'
import { goResolver } from './go'
import { javaResolver } from './java'
import { javascriptResolver } from './javascript'
import { pythonResolver } from './python'
import { rustResolver } from './rust'
import type { Resolve, Workspace } from './workspace'

const makers: Record<Language, (workspace: Workspace) => Resolve> = {
  typescript: javascriptResolver,
  tsx: javascriptResolver,
  python: pythonResolver,
  go: goResolver,
  rust: rustResolver,
  java: javaResolver,
}

/** No resolver searches the list of files for such a one, as they do for manifests, Go packages and Java classes. */
export const isFoundOnlyByPath = (path: string) =>
  /\.([cm]?[jt]sx?|vue|svelte|astro|rs|mdx?|css)$|(?<!setup)\.py$/.test(path)

export type ResolveImports = (importer: string, imports: WrittenImport[]) => ResolvedImport[]

/** It remembers what it reads: make a new one when the list of files or a manifest changes. */
export function importResolver(workspace: Workspace): ResolveImports {
  const made = new Map<(typeof makers)[Language], Resolve>()
  return (importer, imports) => {
    const language = languageOf(importer)
    if (!language) return []
    const make = makers[language]
    const resolve = made.get(make) ?? make(workspace)
    made.set(make, resolve)

    const resolved: ResolvedImport[] = []
    const reached = new Set<string>()
    for (const written of imports) {
      const isNew = (file: string) => file !== importer && !(written.implicit && reached.has(file))
      const found = resolve(written, importer)
      const files = found.filter(isNew)
      for (const file of files) reached.add(file)
      const isExternal = found.length === 0 && !written.implicit
      if (files.length > 0 || isExternal)
        resolved.push({ specifier: written.specifier, line: written.line, files })
    }
    return resolved.sort((a, b) => a.line - b.line)
  }
}
