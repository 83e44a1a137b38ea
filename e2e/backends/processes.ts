import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'

/** A shell script to start in place of a CLI. */
export function program(machine: Machine, script: string): string {
  const path = join(machine.root, 'wrapped')
  machine.write(path, `#!/bin/sh\n${script}\n`)
  chmodSync(path, 0o755)
  return path
}

export function livingProcesses(): { pid: number; parent: number; command: string }[] {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
  return rows
    .map((row) => row.trim().split(/\s+/))
    .flatMap(([pid, parent, state, ...words]) =>
      state.startsWith('Z') ? [] : { pid: Number(pid), parent: Number(parent), command: words.join(' ') },
    )
}

export function descendantsOf(ancestor: number, all = livingProcesses()): number[] {
  return all
    .filter(({ parent }) => parent === ancestor)
    .flatMap(({ pid }) => [pid, ...descendantsOf(pid, all)])
}

export const expectGone = (pids: number[]) =>
  expect
    .poll(() => livingProcesses().filter(({ pid }) => pids.includes(pid)), {
      intervals: [50],
      timeout: 10_000,
    })
    .toEqual([])
