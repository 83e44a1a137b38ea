import type { ResolvedImport } from '#core/map/topology/code-file'
import type { importsReader } from '../../map/topology/imports-of'

/** How long manifests such as `tsconfig.json` are taken to be unchanged. */
const resolverLifeMs = 5000

interface Known {
  /** Whether a word is in any file's path. */
  words: Map<string, boolean>
  resolver?: { at: number; read: ReturnType<typeof importsReader> }
}

const knownOfLists = new WeakMap<readonly string[], Known>()

/** Tells what a tree's files import, for the length of one scan or one judgement. */
export class ProjectImports {
  #files: Promise<readonly string[]> | undefined

  constructor(
    private readonly root: string,
    private readonly filesOf: (root: string) => Promise<readonly string[]>,
  ) {}

  /**
   * False if the file cannot import the pattern, which saves parsing it. That is so when the pattern's last word is
   * neither in the file nor in the path of any project file, which an alias could lead to.
   */
  async mayImport(pattern: string, path: string, text: string): Promise<boolean> {
    const word = /^[\w@.:/-]*?(\w+)[/*]*$/.exec(pattern)?.[1]
    if (word === undefined || text.includes(word) || path.includes(word)) return true
    const [files, { words }] = await this.#known()
    const isInProject = words.get(word) ?? files.some((file) => file.includes(word))
    words.set(word, isInProject)
    return isInProject
  }

  async of(
    path: string,
    text: string,
    matter: (imports: ResolvedImport[]) => boolean,
  ): Promise<ResolvedImport[]> {
    const [files, known] = await this.#known()
    if (!known.resolver || performance.now() - known.resolver.at > resolverLifeMs) {
      const { importsReader } = await import('../../map/topology/imports-of')
      known.resolver = { at: performance.now(), read: importsReader(this.root, files) }
    }
    return known.resolver.read(path, text, matter)
  }

  async #known(): Promise<[readonly string[], Known]> {
    const files = await (this.#files ??= this.filesOf(this.root))
    if (!knownOfLists.has(files)) knownOfLists.set(files, { words: new Map() })
    return [files, knownOfLists.get(files)!]
  }
}
