import { answerBridge, helpersFor, startWorker, type WorkerProcess } from '../../base/worker-process'
import { CodeGraph, type CodeReader } from './code-graph'

// The entry of the process that holds one project's code graph, and of those that help it with a first read.

export interface WorkerListener {
  progressed(done: number, total: number): void
}

const progressEveryMs = 100
/** With fewer, a process spends longer starting its parser than it saves. */
const filesPerProcess = 300
/** Enough that a helper has work while this process is parsing. */
const filesAtOnce = 8

const [root = '', cachePath = ''] = process.argv.slice(2)
const graph = new CodeGraph(root, cachePath)
let running = new AbortController()

function startHelper(): WorkerProcess<{ read: CodeReader }, object> {
  const helper = startWorker<{ read: CodeReader }, object>(['graph-worker', root], {}, (cause) =>
    helper.calls.$close(new Error(`Reading the code failed: ${cause}`)),
  )
  return helper
}

const calls = {
  async update(files: readonly string[] | undefined, changed: string[]): Promise<void> {
    running = new AbortController()
    let reportedAt = performance.now()
    graph.note(files, changed)
    const helpers = Array.from({ length: helpersFor(graph.unread / filesPerProcess) }, startHelper)
    const updated = graph.update({
      helpers: helpers.flatMap((helper) => Array<CodeReader>(filesAtOnce).fill(helper.calls.read)),
      signal: running.signal,
      onProgress(done, total) {
        if (performance.now() - reportedAt < progressEveryMs) return
        reportedAt = performance.now()
        void bridge.$callEvent('progressed', done, total)
      },
    })
    await updated.finally(() => helpers.forEach(({ worker }) => worker.kill()))
  },
  read: graph.read,
  cancel: () => running.abort(),
  save: () => graph.save(),
  file: (path: string) => graph.file(path),
  outline: (known: string | undefined) => (graph.outline().digest === known ? undefined : graph.outline()),
}

export type WorkerCalls = typeof calls

const bridge = answerBridge<WorkerListener, WorkerCalls>(calls)
