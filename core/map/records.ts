import { z } from 'zod'
import {
  checkKinds,
  nodeTypes,
  phaseStatuses,
  relationships,
  scopeLevels,
  specFields,
  ticketStatuses,
} from './choices'

// Storing, syncing, merging, undo and history treat every kind and field alike, so a new one needs only
// its line here. A new field must be optional: stored records and waiting edits lack it.

/** Unique within a project. */
export const RecordId = z.string().regex(/^[\w-]{1,64}$/)
const text = z.string()

/** A value that was displaced when two people, or browsers, changed one field at once. */
const Conflict = z.object({
  field: text,
  value: z.unknown().optional(),
  /** The text or list that displaced it. It tells the disputed part from what was written afterwards. */
  against: z.unknown().optional(),
})

/** Where an imported record came from: the file, the item within it, and a hash of what was read. */
const Source = z.object({ path: text, key: text, hash: text })

/** What a rule demands, in a form that can be tested: see `core/rules/checks.ts`. */
export const Check = z.object({
  kind: z.enum(checkKinds),
  pattern: text,
  /** For `passes`: only before a merge, and not after each turn. */
  when: z.literal('merge').optional(),
})

function kind<Kind extends string, Shape extends z.ZodRawShape>(name: Kind, shape: Shape) {
  return z.object({
    kind: z.literal(name),
    id: RecordId,
    updatedAt: z.number(),
    conflicts: z.array(Conflict).optional(),
    ...shape,
  })
}

const written = { name: text, content: text, source: Source.optional() }

export const MapRecord = z.discriminatedUnion('kind', [
  kind('node', {
    ...written,
    type: z.enum(nodeTypes),
    scopeLevel: z.enum(scopeLevels),
    scopeName: text,
    active: z.boolean(),
    /** Whether it records finished or superseded work. Where this is not set, knowledge.ts works it out. */
    history: z.boolean().optional(),
    /** Shown to agents instead of the first line. */
    summary: text.optional(),
    /** This node holds that part of the project spec: see project-spec.ts. */
    mirrors: z.enum([...specFields, 'constraint']).optional(),
    /** Its position, if it is one of the project's constraints. */
    order: z.number().optional(),
    /** They run only while it is an active rule. */
    checks: z.array(Check).optional(),
    /** The reply that it was taken from, or proposed in. */
    origin: z.object({ chatId: text, turn: text }).optional(),
  }),
  kind('edge', { from: RecordId, to: RecordId, relationship: z.enum(relationships) }),
  kind('mapping', { nodeId: RecordId, glob: text }),
  kind('phase', { ...written, status: z.enum(phaseStatuses), order: z.number() }),
  kind('ticket', {
    ...written,
    phaseId: RecordId.optional(),
    status: z.enum(ticketStatuses),
    order: z.number(),
    criteria: z.array(z.object({ text, done: z.boolean() })),
    nodeIds: z.array(RecordId),
    /** The ids of other tickets. */
    dependsOn: z.array(RecordId).optional(),
  }),
  // What a person decided about something derived. `subject` is that thing's own key, and
  // `evidence` what it rested on then, so that it can be raised again once that changes.
  kind('decision', {
    subject: text,
    verdict: z.enum(['accepted', 'dismissed', 'kept', 'removed']),
    evidence: text.optional(),
  }),
])

export type MapRecord = z.infer<typeof MapRecord>
export type Kind = MapRecord['kind']
export type RecordOf<K extends Kind> = Extract<MapRecord, { kind: K }>
export type Check = z.infer<typeof Check>
export type Conflict = z.infer<typeof Conflict>
export type MapNode = RecordOf<'node'>

/** Without `base` it creates a record, and without `next` it deletes one. */
export interface Edit {
  base?: MapRecord
  next?: MapRecord
}
