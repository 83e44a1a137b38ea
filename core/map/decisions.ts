import type { MapHeads } from './map-heads'
import { idFrom } from './new-records'
import type { Edit, RecordOf } from './records'

/** From the subject, so that two browsers that decide on the same thing make one record. */
export const decisionIdOf = (subject: string) => idFrom('decision', subject)

export const decisionAbout = (heads: MapHeads, subject: string) =>
  heads.get('decision', decisionIdOf(subject))

/** Records a person's decision, in place of any earlier one on the same subject. */
export function decisionEdit(
  heads: MapHeads,
  subject: string,
  verdict: RecordOf<'decision'>['verdict'],
  evidence: string,
): Edit {
  const next = {
    kind: 'decision',
    id: decisionIdOf(subject),
    updatedAt: 0,
    subject,
    verdict,
    evidence,
  } as const
  return { base: decisionAbout(heads, subject), next }
}
