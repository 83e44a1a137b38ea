import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import type { Machine } from '../support/machine'

export const ps = (...args: string[]) => execFileSync('ps', args, { encoding: 'utf8' }).trim()
export const residentMb = ({ bridge }: Machine) => Number(ps('-o', 'rss=', '-p', String(bridge!.pid))) / 1024

/** The PSS of a process and of each one under it. Only Linux has the figure. */
export function proportionalMb(root: number): number[] {
  const all = ps('-axo', 'pid=,ppid=')
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
  const family = [root]
  for (const member of family) family.push(...all.flatMap(([pid, parent]) => (parent === member ? pid : [])))
  return family.map(
    (pid) =>
      Number(/^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024,
  )
}
