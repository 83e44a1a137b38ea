import { exportFolder } from '#core/map/sharing/folder-name'
import { ExportFolder } from '../export-folder'
import type { ProposalKind } from '../proposal-kind'

/** What a pull, a merge or an edit changed in the map's export. */
export const sharedMap: ProposalKind = {
  watches: (path) => path.startsWith(`${exportFolder}/`),
  // An undone decision raises its proposal again.
  inputs: ({ map }) =>
    map.heads
      .list('decision')
      .map(({ evidence }) => evidence)
      .join(),
  find: async (context) => (await ExportFolder.open(context)).proposals(),
}
