import { checksOf } from '#core/rules/checks'
import { leftBehind } from '#core/rules/violations'
import type { SpecMap } from '../../map/spec-map'
import type { EarlierFiles } from '../passes/earlier-tree'
import type { Passes, PassRequest } from '../passes/passes'
import { unfinishedText } from './wording'

/** One message's work. When the agent is sent back, what it changed before still counts. */
export interface Work extends PassRequest {
  /** The changed files as they were before, if that is known. */
  earlier: () => Promise<EarlierFiles | undefined>
  timesSentBack: number
  /** It was sent back, and has changed nothing since. */
  hasDeclined: boolean
}

const mostTimesSentBack = 2

/** The checks that are about a whole turn: the same in a chat and in a terminal. `request` sends the agent back. */
export async function checkTurnEnd(map: SpecMap, passes: Passes, work: Work) {
  const { changed, earlier, timesSentBack, hasDeclined } = work
  const left = leftBehind(checksOf(map.heads), changed)
  const commands = await passes.afterTurn(work, earlier)
  const failed = commands.filter(({ outcome, failedBefore }) => outcome === 'failed' && !failedBefore)
  // A `together` check sends the agent back only once. If the other file is still unchanged then, that was on purpose.
  const reminders = timesSentBack === 0 ? left : []
  const goesBack = reminders.length + failed.length > 0 && timesSentBack < mostTimesSentBack && !hasDeclined
  return { left, commands, request: goesBack ? unfinishedText(map, reminders, failed) : undefined }
}
