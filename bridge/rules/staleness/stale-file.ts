import type { StaleNodes } from '#core/rules/staleness'
import { reviewFile } from '../review/waiting'
import { fileViews } from '../../map/files/file-view'
import { derivedFile } from '../derived-file'

export const stalePath = (dataFolder: string, projectId: string) => reviewFile(dataFolder, projectId, 'stale')
export const staleFile = (path: string) => derivedFile<{ nodes: StaleNodes }>(path, { nodes: {} })

const views = fileViews((path) => staleFile(path).data.nodes)

/** What the bridge last found, so that agents are told with no bridge running. */
export const staleNodesOf = (dataFolder: string, projectId: string) => views(stalePath(dataFolder, projectId))
