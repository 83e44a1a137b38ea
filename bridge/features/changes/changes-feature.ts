import { inBackground } from '../../base/log'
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
import { expire } from './expiry'
import { listingHooks, listInterruptedTurns } from './listing'
import type { ChangesNeeds } from './needs'
import { revertNewsHooks } from './news'
import { fileDiff, readPatch } from './patches'
import { changesOf } from './stored'
import { followTotals, storeTotals } from './totals'
import { Verdicts } from './verdicts'

const dayMs = 86_400_000

/** What each turn changed, and keeping, reverting or rewinding it. */
export function changesFeature(given: ChangesNeeds): Feature[] {
  const { chats, browsers, dataFolder } = given
  const verdicts = new Verdicts(dataFolder).on('change', (changed) => browsers.emit('verdicts', changed))
  const needs = { ...given, verdicts }
  followTotals(chats, verdicts)
  return [
    listingHooks(needs),
    { turn: revertNewsHooks },
    {
      commands: bindCommands(needs, [rewind, unrewind, revert, unrevert, keep, comment]),
      handlers: {
        'chat.diff': ({ id, patch, file }) =>
          fileDiff(readPatch(needs, chats.get(id).projectId, patch), file),
        'chat.verdicts': ({ id, patch }) => verdicts.list(chats.get(id).projectId, patch),
      },
      turn: { ended: (chat) => storeTotals(verdicts, chat) },
      view: { summary: (stored) => ({ changes: changesOf(stored).data.changes }) },
      start() {
        const tidy = () => inBackground('Deleting expired changes', expire(needs))
        listInterruptedTurns(needs)
        finishInterruptedReverts(needs)
        tidy()
        setInterval(tidy, dayMs).unref()
      },
    },
  ]
}
