// Apart from the schemas, so that the app can list these without loading zod.

export const nodeTypes = ['rule', 'spec', 'standard'] as const
/** From the widest to the narrowest. */
export const scopeLevels = ['project', 'domain', 'feature'] as const
export const relationships = ['depends_on', 'related_to', 'supersedes', 'conflicts_with'] as const
export const checkKinds = [
  'text',
  'regex',
  'code',
  'import',
  'frozen',
  'command',
  'together',
  'passes',
] as const
export const specFields = ['description', 'goal', 'techStack', 'nonGoals'] as const
export const phaseStatuses = ['planned', 'active', 'done'] as const
export const openTicketStatuses = ['todo', 'in_progress', 'review'] as const
export const ticketStatuses = [...openTicketStatuses, 'done', 'deferred', 'cancelled'] as const

export type NodeType = (typeof nodeTypes)[number]
export type ScopeLevel = (typeof scopeLevels)[number]
export type Relationship = (typeof relationships)[number]
export type SpecField = (typeof specFields)[number]
