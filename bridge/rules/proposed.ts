import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { globProblem } from '#core/map/globs'
import { headOf } from '#core/map/heads'
import { idFrom, newNode } from '#core/map/new-records'
import { MapRecord, type Check, type MapNode } from '#core/map/records'
import { decisionOn } from '#core/map/review/proposal'
import { limits } from '#core/protocol/limits'
import { checkProblem, describeCheck } from '#core/rules/checks'
import type { Origin } from '#core/rules/origin'
import { DamagedFile, StoredFile } from '../base/stored-file'
import type { SpecMap } from '../map/spec-map'
import { notFound } from '../map/tools/spec-lines'
import type { Proposing } from '../map/tools/spec-tools'

// The nodes that agents propose. Each is a file of its own, so that the bridge and any number of `vibeward mcp` need
// no lock.

const Node = MapRecord.options[0]
const Proposed = z.object({
  at: z.number(),
  /** The node as the agent could read it. Absent for a new one. */
  base: Node.optional(),
  next: Node,
  globs: z.array(z.string()),
  origin: Node.shape.origin,
})
export type Proposed = z.infer<typeof Proposed> & { id: string }

const mostWaiting = 50
/** A decided one is kept for Undo, and so that it is not proposed again. */
const mostDecided = 200
const mostGlobs = 20
const mostChecks = 20
const longestName = 200

export const proposedFolder = (dataFolder: string, projectId: string) =>
  join(dataFolder, 'review', projectId, 'proposed')

export const proposedNames = (folder: string) =>
  existsSync(folder) ? readdirSync(folder).filter((name) => /^\w+\.json$/.test(name)) : []

const fileOf = (folder: string, id: string) =>
  new StoredFile(join(folder, `${id}.json`), 1, Proposed.nullable(), null)

/** The oldest first. */
export function readProposed(folder: string): Proposed[] {
  const all = proposedNames(folder).flatMap((name) => {
    const id = name.replace('.json', '')
    try {
      const { data } = fileOf(folder, id)
      return data ? { ...data, id } : []
    } catch (error) {
      if (error instanceof DamagedFile) return []
      throw error
    }
  })
  return all.sort((a, b) => a.at - b.at)
}

/** Stores a proposal for Review. No agent can read it until it is accepted. Gives the text to answer the agent with. */
export function propose(folder: string, map: SpecMap, given: Proposing, origin?: Origin): string {
  const globs = [...new Set(given.globs?.map((glob) => glob.trim()))]
  const base = given.node_id?.trim() ? activeNode(map, given.node_id.trim()) : undefined
  const name = (given.name ?? '').replace(/\s+/g, ' ').trim() || base?.name
  const { content, type = base?.type ?? 'rule', checks = [] } = given
  if (!name) throw new Error('Give a name for a new node, or the node_id of the one to change.')
  refuseBad({ name, content, type, globs, checks })
  const isSame = checks.length === 0 && base?.name === name && base.type === type && base.content === content
  if (isSame && globs.every((glob) => map.heads.globsOf(base.id).includes(glob)))
    throw new Error('The node says that already.')

  const id = idFrom('proposed', base?.id ?? '', name, type, content, ...globs, ...checks.map(describeCheck))
  const earlier = readProposed(folder)
  const decided = earlier.filter(
    (each) => decisionOn(each.id, map.heads) ?? (each.base && !map.heads.get('node', each.base.id)),
  )
  if (decided.some((each) => each.id === id))
    throw new Error('The user has decided on this very proposal already.')
  if (earlier.length - decided.length >= mostWaiting)
    throw new Error(`${mostWaiting} proposals are waiting in Review already. Tell the user instead.`)
  for (const old of decided.slice(0, -mostDecided)) rmSync(join(folder, `${old.id}.json`), { force: true })

  const scopeLevel = globs.length > 0 ? 'domain' : 'project'
  const next = {
    ...(base ?? newNode({ id, scopeLevel, origin })),
    name,
    content,
    type: base?.mirrors ? base.type : type,
    ...(checks.length > 0 && { checks: withAdded(base?.checks ?? [], checks) }),
  }
  fileOf(folder, id).write({ at: Date.now(), base, next, globs, origin })
  return `It waits in Review (~${headOf(next).tokens} tokens), and does not apply unless the user accepts it.`
}

const withAdded = (kept: Check[], added: Check[]) => [
  ...new Map([...kept, ...added].map((check) => [describeCheck(check), check])).values(),
]

function activeNode(map: SpecMap, id: string): MapNode {
  const node = map.read(id)
  if (node?.kind !== 'node' || !node.active) throw notFound(id)
  if (Buffer.byteLength(node.content) > limits.proposalBytes)
    throw new Error('That node is too long to replace whole. Tell the user what to change.')
  return node
}

function refuseBad({ name, content, type, globs, checks }: Required<Omit<Proposing, 'node_id'>>): void {
  const problem = [
    content.trim() === '' && 'The content is empty.',
    Buffer.byteLength(content) > limits.proposalBytes &&
      `The content may have ${limits.proposalBytes / 1024} KB at most.`,
    name.length > longestName && `The name may have ${longestName} characters at most.`,
    globs.length > mostGlobs && `Give ${mostGlobs} globs at most.`,
    ...globs.map(globProblem),
    checks.length > 0 && type !== 'rule' && 'Only a rule can have checks.',
    checks.length > mostChecks && `Give ${mostChecks} checks at most.`,
    ...checks.map(checkProblem),
  ].find(Boolean)
  if (problem) throw new Error(problem)
}
