import { parse as parseToml } from 'smol-toml'
import { z } from 'zod'
import { orUndefined } from '../../../text/or-undefined'
import { asFolder, folderOf, foldersAbove, joinPath, nameOf } from '../paths'
import { filesNamed, remembered, type Resolve, type Workspace } from './workspace'

const Dependencies = z.record(z.string(), z.object({ package: z.string().optional() }).catch({})).optional()
const Manifest = z.object({
  package: z.object({ name: z.string() }),
  lib: z.object({ name: z.string().optional(), path: z.string().optional() }).optional(),
  dependencies: Dependencies,
})

const crateName = (name: string) => name.replaceAll('-', '_')
/** Cargo makes a crate of each file directly in these folders. */
const ownCrate = /^((src\/bin|tests|examples|benches)\/[^/]+|build)\.rs$/

/** A module's file, if it has one of its own, and the folder that holds its children. */
interface Module {
  file: string | undefined
  folder: string
}

export function rustResolver(workspace: Workspace): Resolve {
  const packages = new Map<string, { library: string; renamed: Map<string, string> }>()
  const libraries = new Map<string, string>()
  for (const path of filesNamed(workspace, 'Cargo.toml')) {
    const manifest = orUndefined(() => Manifest.parse(parseToml(workspace.read(path) ?? '')))
    if (!manifest) continue
    const library = joinPath(folderOf(path), manifest.lib?.path ?? 'src/lib.rs')
    const renamed = Object.entries(manifest.dependencies ?? {}).map(
      ([name, source]) => [crateName(name), crateName(source.package ?? name)] as const,
    )
    packages.set(folderOf(path), { library, renamed: new Map(renamed) })
    if (workspace.has(library)) libraries.set(crateName(manifest.lib?.name ?? manifest.package.name), library)
  }

  const existing = (...paths: string[]) => paths.find((path) => workspace.has(path))
  const rootModule = (file: string): Module => ({ file, folder: folderOf(file) })
  const moduleIn = (folder: string): Module => ({
    file: existing(`${folder.slice(0, -1)}.rs`, `${folder}mod.rs`, `${folder}lib.rs`, `${folder}main.rs`),
    folder,
  })

  const placeOf = remembered((file) => {
    const home = foldersAbove(file).find((folder) => packages.has(folder))
    const { library, renamed } = packages.get(home ?? '') ?? {}
    const isRoot =
      file === library || /^(lib|main)\.rs$/.test(nameOf(file)) || ownCrate.test(file.slice(home?.length))
    const root = isRoot
      ? file
      : existing(
          ...foldersAbove(file)
            .filter((folder) => folder.startsWith(home ?? ''))
            .flatMap((folder) => [
              library && folderOf(library) === folder ? library : `${folder}lib.rs`,
              `${folder}main.rs`,
            ]),
        )
    const folder = isRoot || nameOf(file) === 'mod.rs' ? folderOf(file) : asFolder(file.slice(0, -3))
    return { self: { file, folder }, crate: root === undefined ? undefined : rootModule(root), renamed }
  })

  function childOf({ folder }: Module, name: string): Module | undefined {
    const file = existing(`${folder}${name}.rs`, `${folder}${name}/mod.rs`)
    return file === undefined ? undefined : { file, folder: `${folder}${name}/` }
  }

  function startOf(name: string, importer: string): Module | undefined {
    const { self, crate, renamed } = placeOf(importer)
    if (name === 'crate') return crate
    if (name === 'self') return self
    if (name === 'super') return parentOf(self, crate)
    const library = libraries.get(renamed?.get(name) ?? name)
    return childOf(self, name) ?? (library === undefined ? undefined : rootModule(library))
  }

  function parentOf({ folder }: Module, crate: Module | undefined): Module {
    return folderOf(folder) === crate?.folder ? crate : moduleIn(folderOf(folder))
  }

  return ({ specifier }, importer) => {
    // From `#[path = "…"] mod name;`.
    if (specifier.endsWith('.rs'))
      return [joinPath(folderOf(importer), specifier)].filter((path) => workspace.has(path))
    const [first = '', ...rest] = specifier.split('::')
    let module = startOf(first, importer)
    for (const name of rest) {
      const next =
        module && (name === 'super' ? parentOf(module, placeOf(importer).crate) : childOf(module, name))
      if (!next) break
      module = next
    }
    return module?.file === undefined ? [] : [module.file]
  }
}
