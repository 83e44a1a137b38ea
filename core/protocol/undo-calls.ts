import { z } from 'zod'
import type { Verdict } from '../chat/diffs/verdicts'
import { takes } from './call'
import { Id } from './project-calls'

// The commands `revert`, `keep`, `unrevert`, `comment` and `rewind` take these as JSON.

/** A turn's changes, those of one file, or one hunk of them, counted from 0. */
export const Changes = z.object({
  patch: z.string(),
  file: z.string().optional(),
  hunk: z.number().int().min(0).optional(),
})
export type Changes = z.infer<typeof Changes>

/** The person's answers to what a revert asks first. */
const Consent = z.object({
  /** For the files that changed while a command ran, whether or not it named them. */
  commands: z.enum(['revert', 'leave']).optional(),
  /** If a turn checked out another branch. */
  branch: z.enum(['back', 'stay']).optional(),
  /** For a file that a command moved in from elsewhere. */
  moved: z.literal('revert').optional(),
})
export type Consent = z.infer<typeof Consent>

export const Revert = Changes.extend(Consent.shape)

export const Keep = Changes.extend({ isKept: z.boolean().default(true) })

/** One revert, or whatever was reverted of these changes. */
export const Unrevert = z.union([z.object({ revert: Id }), Changes])
export type Unrevert = z.infer<typeof Unrevert>

const number = z.number().optional()
export const Comment = z.object({
  file: z.string(),
  lines: z.array(
    z.object({
      kind: z.enum(['hunk', 'added', 'removed', 'same', 'note']),
      text: z.string(),
      old: number,
      new: number,
      hunk: z.number(),
    }),
  ),
  text: z.string().trim().min(1),
})

/** `turn` is the key of the first reply to go. */
export const Rewind = Consent.extend({
  turn: z.string(),
  what: z.enum(['both', 'conversation', 'code']).optional(),
})
export type Rewind = z.infer<typeof Rewind>

export type { Verdict }

/** A file's parts are its hunks, then its rename or change of mode. A new, deleted or binary file is one part. */
export interface FileVerdicts {
  file: string
  parts: Verdict[]
}

export const undoCalls = {
  /** One file's part of a turn's patch, as a unified diff. */
  'chat.diff': takes(z.object({ id: Id, patch: z.string(), file: z.string() })).returns<string>(),
  /** Only of the files that have any. */
  'chat.verdicts': takes(z.object({ id: Id, patch: z.string() })).returns<FileVerdicts[]>(),
}

export interface UndoEvents {
  /** `patch` is its file name. */
  verdicts: { projectId: string; patch: string; files: FileVerdicts[] }
}
