import { createContext, useContext, type Accessor } from 'solid-js'
import type { MapHeads } from '#core/map/map-heads'
import type { Areas } from '#core/map/topology/areas'
import type { Coverage } from '#core/map/topology/coverage'

/** What every part of the screen draws from. */
export interface View {
  projectId: string
  areas: Accessor<Areas>
  heads: Accessor<MapHeads>
  coverage: Accessor<Coverage>
  /** The node whose files are picked out. */
  nodeId: Accessor<string | undefined>
}

export const ViewContext = createContext<View>()

export function useView(): View {
  const view = useContext(ViewContext)
  if (!view) throw new Error('useView was called outside Topology.')
  return view
}

export function addressOf(path: string, nodeId?: string): string {
  const query = path === '' ? '' : `?path=${encodeURIComponent(path).replaceAll('%2F', '/')}`
  return `/topology${nodeId ? `/${nodeId}` : ''}${query}`
}
