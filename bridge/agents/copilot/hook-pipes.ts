import { execFile } from 'node:child_process'
import { closeSync, constants, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { onLines } from '../../base/lines'
import { inBackground, log } from '../../base/log'
import type { HookChannel } from '../acp/profile'

// Copilot starts a process for each hook, two for a tool call. Bash starts many times sooner than Node, and cannot
// reach a socket. So the hook puts its input in a file, names that on the pipe `calls`, and waits on a pipe of its
// own until the file holds the answer.

/** Takes the folder, the event and the seconds to wait. Copilot refuses a call whose hook fails. */
export const hookScript = `set -e
name=$2.$$.$RANDOM
command -p mkfifo "$1/$name.done"
command -p cat >"$1/$name"
exec 3<>"$1/$name.done" 4<"$1/$name" 5<>"$1/calls"
echo "$name" >&5
read -r -t "$3" <&3 || { echo 'Nobody answered in time.' >&2; exit 1; }
IFS= read -r answer <&4
printf %s "$answer"`

export const hookPipes: HookChannel = async (folder, ask) => {
  const path = join(folder, 'calls')
  await promisify(execFile)('/bin/sh', ['-c', 'command -p mkfifo "$0"', path], { env: {} })
  // Open for writing too, so that it does not end with each hook.
  const calls = new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NONBLOCK), writable: false })

  async function answer(name: string): Promise<void> {
    const file = join(folder, name)
    const reply = await ask(`{"event":"${name.split('.')[0]}","input":${readFileSync(file, 'utf8')}}`)
    if (calls.destroyed) return
    const given = 'error' in reply ? denial(reply.error) : reply.answer
    writeFileSync(file, `${JSON.stringify(given)}\n`)
    const done = openSync(`${file}.done`, constants.O_RDWR | constants.O_NONBLOCK)
    writeSync(done, '\n')
    closeSync(done)
    for (const each of [file, `${file}.done`]) rmSync(each)
  }

  calls.on('error', (error) => log("Copilot's hook was lost", error))
  onLines(calls, 1000, (name) => {
    if (/^\w+\.\d+\.\d+$/.test(name)) inBackground("Answering Copilot's hook", answer(name))
  })
  return () => calls.destroy()
}

export const denial = (reason: string) => ({ permissionDecision: 'deny', permissionDecisionReason: reason })
