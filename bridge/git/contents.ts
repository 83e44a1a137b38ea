import { createHash } from 'node:crypto'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { withScratchFolder } from '../base/files'
import type { Environment } from '../projects/environments'
import { Git } from './git'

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
  async blobs(ids: string[]): Promise<Map<string, Buffer>> {
    const input = ids.map((id) => `${id}\n`).join('')
    // A partial clone would ask its server for each that is missing.
    const environment = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' }
    const output = await this.#git.bytes(['cat-file', '--batch'], { input, environment, okCodes: [128] })
    const found = new Map<string, Buffer>()
    let at = 0
    for (const id of ids) {
      const start = output.indexOf('\n', at) + 1
      if (start === 0) break
      const [, type, size] = output.toString('latin1', at, start - 1).split(' ')
      at = size ? start + Number(size) + 1 : start
      if (type === 'blob') found.set(id, output.subarray(start, at - 1))
    }
    return found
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
      const theirs = (await this.#git.text(['rev-parse', '--git-path', 'objects'])).trim()
      const environment = {
        GIT_OBJECT_DIRECTORY: folder,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(resolve(this.#git.folder, theirs)),
      }
      const id = await this.#git.text(['hash-object', '-w', '--stdin', ...storing], { input, environment })
      return this.#git.bytes(['cat-file', ...reading, id.trim()], { environment })
    })
  }
}
