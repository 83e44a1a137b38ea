import { groupBy } from '../../group-by'
import { nameOf } from '../paths'
import type { Resolve, Workspace } from './workspace'

/** The class a.b.C lies in a file whose path ends in a/b/C.java, whatever the build tool. */
export function javaResolver(workspace: Workspace): Resolve {
  const byClass = groupBy(workspace.files, (path) =>
    path.endsWith('.java') ? [nameOf(path).slice(0, -5)] : [],
  )

  /** Of several modules that hold the class, the one nearest to the importer. */
  function classFile(packagePath: string, name: string, importer: string): string[] {
    const ending = `/${packagePath}/${name}.java`
    const files = byClass.get(name)?.filter((path) => `/${path}`.endsWith(ending)) ?? []
    return files.sort((a, b) => sharedStart(b, importer) - sharedStart(a, importer)).slice(0, 1)
  }

  return ({ specifier, names = [] }, importer) => {
    const parts = specifier.split('.')
    // What follows the class is a nested class or a static member.
    for (let at = 1; at < parts.length; at++) {
      if (!byClass.has(parts[at]!)) continue
      const files = classFile(parts.slice(0, at).join('/'), parts[at]!, importer)
      if (files.length > 0) return files
    }
    const packagePath = parts.slice(0, -1).join('/')
    return names.flatMap((name) => classFile(packagePath, name, importer))
  }
}

function sharedStart(one: string, other: string): number {
  let length = 0
  while (length < one.length && one[length] === other[length]) length++
  return length
}
