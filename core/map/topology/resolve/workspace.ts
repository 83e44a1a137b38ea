import type { WrittenImport } from '../code-file'

/** What resolving may know of a project. */
export interface Workspace {
  /** Sorted. */
  files: readonly string[]
  has(path: string): boolean
  /** The text of a manifest or configuration file. */
  read(path: string): string | undefined
  /** Whether a Go file declares a name. Without this, an import leads to every file of its package. */
  declares?: (path: string, name: string) => boolean
}

export type Resolve = (written: WrittenImport, importer: string) => string[]

export function filesNamed({ files }: Workspace, name: string): string[] {
  const ending = `/${name}`
  return files.filter((path) => path === name || path.endsWith(ending))
}

export function remembered<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>()
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key))
    return known.get(key) as Value
  }
}

export function firstFound<Item, Found>(items: Iterable<Item>, find: (item: Item) => Found | undefined) {
  for (const item of items) {
    const found = find(item)
    if (found !== undefined) return found
  }
  return undefined
}
