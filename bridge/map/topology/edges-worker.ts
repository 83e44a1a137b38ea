import type { Outline } from '#core/map/topology/code-file'
import { edgesIn } from '#core/map/topology/edges/automatic-edge'
import { deriveEdges } from '#core/map/topology/edges/derive-edges'
import { MentionCheck } from '#core/map/topology/edges/mentions'
import { pacer } from '../../base/pacer'
import { answerBridge } from '../../base/worker-process'
import { FollowedReplica } from '../followed-replica'
import { EdgeFile, writeEdges } from './edge-file'
import type { WorkerListener } from './graph-worker'

// The entry of the process that derives one project's edges. That reads every node, and at 100,000 of them takes
// 400 MB, which the bridge would not give back.

const progressEveryMs = 150

const [replicaFolder = '', edgeFile = ''] = process.argv.slice(2)
const replica = new FollowedReplica(replicaFolder)
const mentionCheck = new MentionCheck()
let running = new AbortController()

const calls = {
  async derive(outline: Outline | undefined) {
    running = new AbortController()
    const [reader, pace] = [replica.current(), pacer(running.signal)]
    const previous = new EdgeFile(edgeFile).all().lists.flatMap(edgesIn)
    let shownAt = performance.now()
    const { edges, report } = await deriveEdges({
      heads: reader.heads,
      contentOf({ id }) {
        const node = reader.read(id)
        return node?.kind === 'node' ? node.content : ''
      },
      outline,
      mentionCheck,
      previous,
      onProgress(done, total) {
        const rest = pace()
        if (rest && performance.now() - shownAt > progressEveryMs) {
          shownAt = performance.now()
          void bridge.$callEvent('progressed', done, total)
        }
        return rest
      },
    })
    const hasChanged = edges.length !== previous.length || edges.some((edge, at) => edge !== previous[at])
    if (hasChanged) await writeEdges(edgeFile, edges, pace)
    return { report, hasChanged }
  },
  cancel: () => running.abort(),
}

export type EdgeCalls = typeof calls

const bridge = answerBridge<WorkerListener, EdgeCalls>(calls)
