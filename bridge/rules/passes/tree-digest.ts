import { createHash, hash } from 'node:crypto'
import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { limits } from '#core/protocol/limits'
import { pacer } from '../../base/pacer'
import { listFiles } from '../../map/files/list-files'

/** A file that changed this recently is hashed again next time: a second change could show the same timestamp. */
const clockSlackMs = 2000

/**
 * A digest of all the files in a tree, to tell whether a command's last result still holds. Ignored files do not
 * count.
 */
export class TreeDigest {
  #known = new Map<string, { stamp: string; content: string }>()

  constructor(private readonly tree: string) {}

  async take(): Promise<string> {
    const [digest, pace, known] = [createHash('sha1'), pacer(), this.#known]
    const next: typeof known = new Map()
    for (const path of await listFiles(this.tree)) {
      await pace()
      try {
        const file = join(this.tree, path)
        const { ino, size, mode, ctimeMs } = statSync(file)
        const [stamp, earlier] = [`${ino} ${size} ${ctimeMs}`, known.get(path)]
        const read = () =>
          size > limits.checkedFileBytes ? stamp : hash('sha1', readFileSync(file), 'base64')
        const content = earlier?.stamp === stamp ? earlier.content : read()
        if (Date.now() - ctimeMs > clockSlackMs) next.set(path, { stamp, content })
        digest.update(`${path}\0${mode}\0${content}\0`)
      } catch {
        // It has just gone, or no command could read it either.
      }
    }
    this.#known = next
    return digest.digest('hex')
  }
}
