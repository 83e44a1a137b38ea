import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import {
  comment,
  finishInterruptedReverts,
  keep,
  revert,
  rewind,
  unrevert,
  unrewind,
} from './change-commands'
import { listingHooks } from './listing'
import type { ChangesNeeds } from './needs'
import { revertNewsHooks } from './news'
import { fileDiff } from './patches'
import { changesOf } from './stored'
import { storeTotals } from './totals'
import { Verdicts } from './verdicts'

/** What each turn changed, and keeping, reverting or rewinding it. */
export function changesFeature(given: ChangesNeeds): Feature[] {
  const { chats, browsers, dataFolder } = given
  const verdicts = new Verdicts(dataFolder).on('change', (changed) => browsers.emit('verdicts', changed))
  const needs = { ...given, verdicts }
  return [
    listingHooks(needs),
    { turn: revertNewsHooks },
    {
      commands: bindCommands(needs, [rewind, unrewind, revert, unrevert, keep, comment]),
      handlers: {
        'chat.diff': ({ id, patch, file }) => fileDiff(chats.get(id).project.path, patch, file),
        'chat.verdicts': ({ id, patch }) => verdicts.list(chats.get(id).projectId, patch),
      },
      turn: { ended: storeTotals },
      view: { summary: (stored) => ({ changes: changesOf(stored).data.changes }) },
      start: () => finishInterruptedReverts(needs),
    },
  ]
}
