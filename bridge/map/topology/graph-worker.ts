import { answerBridge } from '../../base/worker-process'
import { CodeGraph } from './code-graph'

// The entry of the process that holds one project's code graph.

export interface WorkerListener {
  progressed(done: number, total: number): void
}

const progressEveryMs = 100

const [root = '', cachePath = ''] = process.argv.slice(2)
const graph = new CodeGraph(root, cachePath)
let running = new AbortController()

const calls = {
  async update(files: readonly string[] | undefined, changed: string[]): Promise<void> {
    running = new AbortController()
    let reportedAt = performance.now()
    graph.note(files, changed)
    await graph.update({
      signal: running.signal,
      onProgress(done, total) {
        if (performance.now() - reportedAt < progressEveryMs) return
        reportedAt = performance.now()
        void bridge.$callEvent('progressed', done, total)
      },
    })
  },
  cancel: () => running.abort(),
  save: () => graph.save(),
  file: (path: string) => graph.file(path),
  outline: (known: string | undefined) => (graph.outline().digest === known ? undefined : graph.outline()),
}

export type WorkerCalls = typeof calls

const bridge = answerBridge<WorkerListener, WorkerCalls>(calls)
