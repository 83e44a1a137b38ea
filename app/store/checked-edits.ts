import './zod-without-eval'
import { MapRecord, type Edit } from '#core/map/records'
import { pageLength } from '#core/map/sync/messages'
import { limits, refuseOver } from '#core/protocol/limits'
import { plainIssue } from '#core/text/plain-issue'

const bytesIn = (text: string) => new TextEncoder().encode(text).length

/** Refuses now whatever the bridge would refuse later, when it would hold up the outbox for good. */
export function checkedEdits(edits: Edit[]): Edit[] {
  return edits.map(({ base, next }) => {
    if (!next) return { base }
    const parsed = MapRecord.safeParse(next)
    if (!parsed.success) {
      const issue = parsed.error.issues[0]!
      throw new Error(`This ${next.kind} cannot be saved: its ${String(issue.path[0])} ${plainIssue(issue)}.`)
    }
    if ('content' in next) {
      if (next.name.trim() === '') throw new Error('A name is required.')
      // A merge may have made it larger than the limit; it must still be possible to edit.
      const grew = !base || !('content' in base) || next.content.length > base.content.length
      if (grew) refuseOver(limits.nodeBytes, bytesIn(next.content), `The content of "${next.name}"`)
    }
    // A frame holds a page of edits and then this one, base and all. A page's characters take up to 3 bytes.
    refuseOver(limits.frameBytes / 2 - 2 * pageLength, bytesIn(JSON.stringify(next)), `This ${next.kind}`)
    return { base, next: parsed.data }
  })
}
