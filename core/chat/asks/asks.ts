export interface Question {
  question: string
  options: { label: string; description?: string }[]
  multiSelect?: boolean
}

export interface Approval {
  kind: 'approval'
  tool: string
  /** Such as Command, File or URL, each in full. */
  details: { label: string; value: string }[]
  /** A unified diff of what a write would do. */
  diff?: string
  /** The rule or mode that led to asking. */
  reason: string
  /** Remembering the answer would not spare the next prompt, as in plan mode. */
  onceOnly?: boolean
  /** What "Always in this project" offers to keep in place of the exact command, such as `node --test *`. */
  prefixes?: string[]
}

export type AskContent =
  | Approval
  | { kind: 'question'; questions: Question[] }
  | { kind: 'plan'; plan: string }

/** Something a turn waits for the person to answer. */
export type Ask = AskContent & { id: string }

export const approvalActions = [
  'allow_once',
  'deny_once',
  'allow_for_session',
  'deny_for_session',
  'allow_for_project',
] as const
export type ApprovalAction = (typeof approvalActions)[number]

/** An action for an approval or plan, with words for the agent if wanted; one text per question otherwise. `by` names a chat that answered in the person's place. */
export type Answer =
  | { action: ApprovalAction; message?: string; by?: string; prefixes?: string[] }
  | { answers: string[] }
