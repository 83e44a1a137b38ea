import { fork, type ChildProcess } from 'node:child_process'
import { createBirpc, type BirpcReturn } from 'birpc'
import { messageOf } from '#core/text/message-of'
import { builtFile } from './package-file'

export interface WorkerProcess<Theirs extends object, Ours extends object> {
  worker: ChildProcess
  calls: BirpcReturn<Theirs, Ours>
}

/** Starts one of the build's entries as a process, whose other end is `answerBridge`. */
export function startWorker<Theirs extends object, Ours extends object>(
  [entry, ...args]: [string, ...string[]],
  ours: Ours,
  failed: (cause: string) => void,
): WorkerProcess<Theirs, Ours> {
  const worker = fork(builtFile(`bridge/${entry}.js`), args, {
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [],
  })
  const calls = createBirpc<Theirs, Ours>(ours, {
    post: (message: object) => worker.send(message),
    on: (listener) => worker.on('message', listener),
    timeout: -1,
  })
  worker.on('error', (error) => failed(messageOf(error)))
  worker.on('exit', (code, signal) => failed(`the process ended with ${signal ?? `code ${code}`}.`))
  return { worker, calls }
}

export function answerBridge<Theirs extends object, Ours extends object>(
  ours: Ours,
): BirpcReturn<Theirs, Ours> {
  // However the bridge ends, this does not outlive it.
  process.on('disconnect', () => process.exit())
  return createBirpc<Theirs, Ours>(ours, {
    post: (message: object) => process.send?.(message),
    on: (listener) => process.on('message', listener),
    timeout: -1,
  })
}
