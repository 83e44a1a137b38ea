import { createEffect, createMemo, type Accessor } from 'solid-js'
import type { MapHeads } from '#core/map/map-heads'
import { newEdge } from '#core/map/new-records'
import {
  edgesIn,
  removal,
  stands,
  type AutomaticEdge,
  type DerivedEdges,
} from '#core/map/topology/edges/automatic-edge'
import { useServices } from '../services'
import { createBridgeCopy } from './bridge-copy'

export type AutomaticEdges = ReturnType<typeof createAutomaticEdges>

/** The bridge's edges after the person's decisions. Deciding works offline, as each decision is a map record. */
export function createAutomaticEdges(projectId: string, heads: Accessor<MapHeads>) {
  const { link, maps } = useServices()
  const derived = createBridgeCopy<DerivedEdges>(
    `edges/${projectId}`,
    async (known) => (await link.call('topology.edges', { projectId, known: known?.version })) ?? undefined,
  )
  link.on('automaticEdgesChanged', (event) => event.projectId === projectId && derived.refresh())

  const all = createMemo(() => derived.value()?.lists.flatMap(edgesIn) ?? [])
  const standing = (test: (edge: AutomaticEdge) => boolean | undefined) =>
    all().filter((edge) => test(edge) && stands(heads(), edge))

  let onSynced: (() => void) | undefined
  const isSyncing = () => link.online() && maps.sync.isWaiting(projectId) && !maps.sync.problem(projectId)
  createEffect(() => isSyncing() || onSynced?.())

  return {
    problem: derived.problem,
    pending: createMemo(() => standing(({ pending }) => pending)),
    of: (nodeId: string) =>
      standing(({ from, to }) => from === nodeId || to === nodeId).sort(
        (a, b) => b.confidence - a.confidence,
      ),

    remove(edges: AutomaticEdge[], done: string) {
      const edits = edges.map((edge) => removal(heads(), edge))
      return maps.save(projectId, 'Remove edge', edits, done)
    },

    /** As an edge of the person's own, it needs no evidence and travels with the map. */
    keep(edges: AutomaticEdge[]) {
      const edits = edges.map(({ from, relationship, to }) => ({ next: newEdge(from, relationship, to) }))
      return maps.save(projectId, 'Keep edge', edits)
    },

    /** After this browser's edits have reached the bridge, so that the run sees them. */
    async derive() {
      if (isSyncing()) await new Promise<void>((resolve) => (onSynced = resolve))
      return link.call('topology.derive', { projectId })
    },
  }
}
