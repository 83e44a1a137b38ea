import type { Git } from './git'

/** The bytes of git objects, by the ids that they were asked for with. One above `limit` gives only its size. */
export async function readBlobs(
  git: Git,
  ids: string[],
  limit: number,
): Promise<Map<string, Buffer | number>> {
  const blobs = new Map<string, Buffer | number>()
  if (ids.length === 0) return blobs
  const small: string[] = []
  for (const line of (await git.text(['cat-file', '--batch-check'], { input: ids.join('\n') })).split('\n')) {
    const [id = '', type, size] = line.split(' ')
    if (type === 'blob' && Number(size) <= limit) small.push(id)
    else if (type === 'blob') blobs.set(id, Number(size))
  }
  const output = await git.bytes(['cat-file', '--batch'], { input: small.join('\n') })
  let at = 0
  for (const id of small) {
    const start = output.indexOf('\n', at) + 1
    const end = start + Number(output.toString('latin1', at, start).split(' ')[2])
    blobs.set(id, output.subarray(start, end))
    at = end + 1
  }
  return blobs
}
