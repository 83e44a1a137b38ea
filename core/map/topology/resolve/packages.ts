import picomatch from 'picomatch'
import { resolveExports, resolveImports, type PathConditionsMap } from 'resolve-pkg-maps'
import { yamlValue } from '#core/text/yaml-value'
import { z } from 'zod'
import { orUndefined } from '../../../text/or-undefined'
import { folderOf, foldersAbove, joinPath } from '../paths'
import { filesNamed, remembered, type Workspace } from './workspace'

const text = z.string().optional().catch(undefined)
const globs = z.array(z.string())
const Members = z
  .union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)])
  .catch([])
const versions = z.record(z.string(), z.string()).catch({})
const pathMap = z.custom<PathConditionsMap>().optional()
const Manifest = z.object({
  name: text,
  source: text,
  module: text,
  main: text,
  types: text,
  exports: pathMap,
  imports: pathMap,
  workspaces: Members,
  dependencies: versions,
  devDependencies: versions,
})

/** Which one a bundler would pick is unknown, so each is tried until one leads to a file. */
const conditionSets = [
  ['source', 'development'],
  ['import', 'node'],
  ['require', 'node'],
  ['types'],
  ['browser'],
]
const buildFolder = /^(?:\.\/)?(?:dist|build|lib|out)\/(?:(?:esm?|cjs|types|src)\/)?/

/** The packages of a repository, and the paths that a bare specifier may stand for. */
export class Packages {
  readonly #byName = new Map<string, string>()

  readonly #manifest = remembered((folder) => {
    const path = `${folder}package.json`
    if (!this.workspace.has(path)) return undefined
    return orUndefined(() => Manifest.parse(JSON.parse(this.workspace.read(path) ?? '')))
  })

  /** Tells whether a path below the folder is one of its workspaces. */
  readonly #isMember = remembered((folder) => {
    const pnpm = `${folder}pnpm-workspace.yaml`
    const listed = this.workspace.has(pnpm) ? this.workspace.read(pnpm) : undefined
    const patterns = [
      ...(this.#manifest(folder)?.workspaces ?? []),
      ...Members.parse(listed && orUndefined<unknown>(() => yamlValue(listed).value)),
    ]
    const matcher = (negated: boolean) =>
      picomatch(
        patterns
          .filter((pattern) => pattern.startsWith('!') === negated)
          .map((pattern) => joinPath('', pattern.slice(Number(negated))) || '.'),
      )
    const [included, excluded] = [matcher(false), matcher(true)]
    return (path: string) => included(path) && !excluded(path)
  })

  constructor(private readonly workspace: Workspace) {
    for (const folder of filesNamed(workspace, 'package.json').map(folderOf)) {
      // Only declared workspaces, or a test fixture named `react` would take every import of React.
      const isMember = foldersAbove(folder).some((root) =>
        this.#isMember(root)(folder.slice(root.length, -1)),
      )
      const name = isMember ? this.#manifest(folder)?.name : undefined
      if (name !== undefined) this.#byName.set(name, folder)
    }
  }

  mainFiles(folder: string): string[] {
    const { source, module, main, types } = this.#manifest(folder) ?? {}
    return [source, module, main, types].flatMap((path) => (path ? withSources(folder, path) : []))
  }

  /** `folders` are those above the importer, nearest first. */
  candidates(specifier: string, folders: string[], conditions: string[] = []): string[] {
    const own = folders.find((folder) => this.#manifest(folder))
    const mapped = (folder: string, resolve: (conditions: string[]) => string[]) =>
      conditionSets
        .flatMap((set) => orUndefined(() => resolve([...conditions, ...set])) ?? [])
        .flatMap((path) => (path.startsWith('./') ? withSources(folder, path) : []))

    if (specifier.startsWith('#')) {
      if (own === undefined) return []
      return mapped(own, (set) => resolveImports(this.#manifest(own)?.imports ?? {}, specifier, set))
    }
    const [, name = '', subpath = ''] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/s.exec(specifier) ?? []
    const folder = (own === undefined ? undefined : this.#linkedFrom(own, name)) ?? this.#byName.get(name)
    if (folder === undefined) return []
    const exports = this.#manifest(folder)?.exports
    return [
      ...(exports ? mapped(folder, (set) => resolveExports(exports, subpath, set)) : []),
      ...(subpath ? withSources(folder, subpath) : [...this.mainFiles(folder), `${folder}index`]),
      joinPath(`${folder}src/`, subpath),
    ]
  }

  #linkedFrom(folder: string, name: string): string | undefined {
    const manifest = this.#manifest(folder)
    if (manifest?.name === name && manifest.exports) return folder
    const version = manifest?.dependencies[name] ?? manifest?.devDependencies[name]
    const path = /^(?:file|link|portal):(.+)/.exec(version ?? '')?.[1]
    return path === undefined ? undefined : `${joinPath(folder, path)}/`.replace(/^\/$/, '')
  }
}

/** A manifest names built files, which git usually ignores. Their sources lie under `src` by custom. */
function withSources(folder: string, path: string): string[] {
  const source = path.replace(buildFolder, 'src/').replace(/(\.d)?\.[cm]?[jt]s$/, '')
  return [joinPath(folder, path), joinPath(folder, source)]
}
