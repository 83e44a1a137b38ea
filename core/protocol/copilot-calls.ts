import { z } from 'zod'
import { NodeDraft, type Suggestion } from '../map/node-draft'
import { takes } from './call'
import { Id } from './project-calls'

export const copilotCalls = {
  /** Changes nothing. A tab has one at a time; one that was cancelled gives undefined. `catchUp` adds what the code has been through since the node was written. */
  'copilot.suggest': takes(
    z.object({ projectId: Id, node: NodeDraft, instruction: z.string(), catchUp: z.boolean().optional() }),
  ).returns<Suggestion | undefined>(),
  'copilot.cancel': takes(z.object({})).returns(),
}
