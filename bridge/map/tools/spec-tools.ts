import { z } from 'zod'
import { Check, type MapNode } from '#core/map/records'
import type { SpecMap } from '../spec-map'
import { declareIntent, startingPoints } from './spec-intent'
import { neighbors, searchSpecs } from './spec-lists'
import { getNode, NodeRequest } from './spec-node'
import { bindTools, defineTool, type ToolServer } from '../../mcp/tool'

// These descriptions go into every model request, so each word has to earn its place.

const description = z.string()
const node_id = z.string()

const specTools = [
  defineTool(
    'vibeless_declare_intent',
    "Call first, saying what you will work on. Returns the map of the project's rules and specs, and where to start.",
    { description, include_hidden: z.boolean().optional() },
    (args, map: SpecMap) => declareIntent(map, args.description, args.include_hidden ?? false),
  ),
  defineTool(
    'vibeless_get_node',
    'Read a node, ticket or phase. A long one returns an outline: then pass one of sections (headings), full or chunk.',
    NodeRequest.shape,
    ({ node_id: id, ...part }, map: SpecMap) => getNode(map, id.trim(), part),
  ),
  defineTool(
    'vibeless_search_specs',
    'Search nodes, tickets and phases.',
    { query: z.string() },
    (args, map: SpecMap) => searchSpecs(map, args.query),
  ),
  defineTool(
    'vibeless_spec_neighbors',
    "A node's edges, code and files.",
    { node_id },
    (args, map: SpecMap) => neighbors(map, args.node_id.trim()),
  ),
  defineTool(
    'vibeless_get_context',
    'Deprecated: use vibeless_declare_intent.',
    { description },
    (args, map: SpecMap) => startingPoints(map, args.description, false),
  ),
]

export interface Proposing {
  content: string
  name?: string
  node_id?: string
  type?: MapNode['type']
  globs?: string[]
  checks?: Check[]
}

type Propose = (map: SpecMap, given: Proposing) => Promise<string>

const proposeTool = (propose: Propose) =>
  defineTool(
    'vibeless_propose',
    'Propose a lasting node, or new content for node_id, for the user to review.',
    {
      content: z.string(),
      name: z.string().optional(),
      node_id: node_id.optional(),
      type: z.enum(['rule', 'spec']).optional(),
      globs: z.array(z.string()).optional(),
      checks: z.array(Check.omit({ when: true })).optional(),
    },
    (args, map: SpecMap) => propose(map, args),
  )

/** The tools on one project's map. None of them writes to it: a proposal waits in Review. */
export function specToolsOn(currentMap: () => SpecMap, propose?: Propose): ToolServer {
  const tools = propose ? [...specTools, proposeTool(propose)] : specTools
  return bindTools({ name: 'vibeward', onDemand: false }, tools, currentMap)
}
