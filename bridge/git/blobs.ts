import type { Git, GitOptions } from './git'

const linesOf = (ids: string[]) => ids.map((id) => `${id}\n`).join('')

/** In the order of the ids. NaN for an object that git lacks. */
export async function sizesOf(git: Git, ids: string[], options?: GitOptions): Promise<number[]> {
  const listed = await git.text(['cat-file', '--buffer', '--batch-check=%(objectsize)'], {
    ...options,
    input: linesOf(ids),
  })
  return listed.split('\n').map(Number)
}

/** The bytes of those that git has, by the ids that they were asked for with. */
export async function readBlobs(git: Git, ids: string[], options?: GitOptions): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>()
  if (ids.length === 0) return blobs
  const output = await git.bytes(['cat-file', '--buffer', '--batch'], { ...options, input: linesOf(ids) })
  let at = 0
  for (const id of ids) {
    const start = output.indexOf('\n', at) + 1
    if (start === 0) break
    const [, type, size] = output.toString('latin1', at, start - 1).split(' ')
    at = size ? start + Number(size) + 1 : start
    if (type === 'blob') blobs.set(id, output.subarray(start, at - 1))
  }
  return blobs
}
