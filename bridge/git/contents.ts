import { createHash } from 'node:crypto'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { withScratchFolder } from '../base/files'
import type { Environment } from '../projects/environments'
import { readBlobs } from './blobs'
import { Git, objectsIn, offline } from './git'

/** Whether `id`, which may be cut short, names these bytes. */
export function isBlob(id: string | undefined, content: Buffer): boolean {
  if (!id) return false
  const hash = createHash(id.length > 40 ? 'sha256' : 'sha1')
    .update(`blob ${content.length}\0`)
    .update(content)
  return hash.digest('hex').startsWith(id)
}

/** How git changes a file on its way from the repository to the disk. */
export interface Conversion {
  /** By a filter such as LFS, or into another encoding. */
  isRewritten: boolean
  getsCrlf: boolean
}

/** Files' contents as git holds them, and the way between that form and the one on disk. Writes nothing into the repository. */
export class Contents {
  readonly #git: Git

  /** `keptObjects` is read as well as the repository's own. */
  constructor(
    root: string,
    private readonly environment: Environment,
    keptObjects?: string,
  ) {
    const alternates = keptObjects && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(keptObjects) }
    this.#git = new Git(root, { ...environment, ...alternates })
  }

  /** Those that git still has. Outside a repository it has none. */
  blobs(ids: string[]): Promise<Map<string, Buffer>> {
    return readBlobs(this.#git, ids, { environment: offline, okCodes: [128] })
  }

  async conversions(paths: string[]): Promise<Map<string, Conversion>> {
    const names = ['filter', 'working-tree-encoding', 'ident', 'eol', 'text']
    const [listed, autocrlf] = await Promise.all([
      this.#git.text(['check-attr', '-z', '--stdin', ...names], { input: paths.join('\0'), okCodes: [128] }),
      this.#git.text(['config', '--type=bool-or-str', 'core.autocrlf'], { okCodes: [1] }),
    ])
    const values = listed.split('\0').filter((_, at) => at % 3 === 2)
    return new Map(
      paths.map((path, at) => {
        const [filter, encoding, ident, eol, text] = values.slice(at * names.length, (at + 1) * names.length)
        const isRewritten = [filter, encoding, ident].some(
          (value) => value && !/^un(specified|set)$/.test(value),
        )
        const getsCrlf = text !== 'unset' && (eol === 'crlf' || (eol !== 'lf' && autocrlf.trim() === 'true'))
        return [path, { isRewritten, getsCrlf }]
      }),
    )
  }

  asStored(path: string, onDisk: Buffer): Promise<Buffer> {
    return this.#pass(onDisk, [`--path=${path}`], ['blob'])
  }

  asOnDisk(path: string, stored: Buffer): Promise<Buffer> {
    return this.#pass(stored, ['--no-filters'], ['--filters', `--path=${path}`])
  }

  /** What a binary patch of one file was made from. Undefined unless it fits `after`. */
  unpatched(patch: Buffer, after: { path: string; content: Buffer } | undefined, pathBefore: string) {
    return withScratchFolder(async (folder) => {
      if (after) {
        await mkdir(dirname(join(folder, after.path)), { recursive: true })
        await writeFile(join(folder, after.path), after.content)
      }
      const git = new Git(folder, { ...this.environment, GIT_CEILING_DIRECTORIES: dirname(folder) })
      return git.text(['apply', '--reverse'], { input: patch }).then(
        () => readFile(join(folder, pathBefore)),
        () => undefined,
      )
    })
  }

  #pass(input: Buffer, storing: string[], reading: string[]): Promise<Buffer> {
    return withScratchFolder(async (folder) => {
      // Attributes may be known only from the index.
      const environment = await objectsIn(folder, this.#git)
      const id = await this.#git.text(['hash-object', '-w', '--stdin', ...storing], { input, environment })
      return this.#git.bytes(['cat-file', ...reading, id.trim()], { environment })
    })
  }
}
