import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '#core/text/or-undefined'
import { gitFolderOf } from '../../projects/locate'

/** What a tree has checked out: `refs/heads/NAME`, or a commit's id. Undefined outside a repository. Runs no git. */
export function headOf(tree: string): string | undefined {
  const text = orUndefined(() => readFileSync(join(gitFolderOf(tree) ?? '', 'HEAD'), 'utf8'))
  return text?.replace(/^ref: /, '').trim()
}

export const isBranch = (head: string) => head.startsWith('refs/heads/')

export const nameOfHead = (head: string) =>
  isBranch(head) ? head.slice('refs/heads/'.length) : head.slice(0, 8)
