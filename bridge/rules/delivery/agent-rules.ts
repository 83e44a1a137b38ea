import { dirname } from 'node:path'
import { groupBy } from '#core/map/group-by'
import { tokensIn } from '#core/map/heads'
import type { MapHeads } from '#core/map/map-heads'
import type { MapNode } from '#core/map/records'
import type { Effects } from '#core/permissions/effects'
import type { ToolCall } from '#core/permissions/types'
import { checksOf } from '#core/rules/checks'
import { governingAny, projectWideRules, standingRule } from '#core/rules/governing'
import { pathsOf, type Violation } from '#core/rules/violations'
import type { InstructionFolders } from '../../agents/backend'
import { getNode, NodeRequest } from '../../map/tools/spec-node'
import type { Judge } from '../checks/checker'
import type { CommandChanges } from './command-changes'
import { foresee } from './foresee'
import { Delivery, type Recipient, type Slot } from './delivery'
import { treeHolding } from '../../projects/locate'
import { foldersDownTo, isFile, projectFiles, type ProjectFile } from './project-paths'
import { brokenByCommandText, heldText, refusalText, withdrawnText } from './wording'

export interface AgentInProject extends Recipient {
  projectRoot: string
  cwd: string
  checker: Judge
  /** The most bytes that reach the model whole with a tool's result. */
  toolRoom: number
  instructionFiles(folders: InstructionFolders): string[]
}

export type Use = Effects & { calls: ToolCall[] }

/** As much as has been seen to arrive whole with a refusal, on every CLI. */
const refusalRoom = 39_000
const mostReads = 200

/** Whether the files that it changes are known before it runs. */
export const isFileWrite = ({ runs, writes }: Effects) => !runs && writes.length > 0

const nodesBySource = (heads: MapHeads) =>
  groupBy(heads.list('node'), ({ source, active, type }) =>
    source && active && type !== 'rule' ? [source.path] : [],
  )

/** What the spec map has to say to one agent at each step of its work: the same in a chat and in a terminal. */
export class AgentRules {
  readonly delivery: Delivery

  constructor(private readonly at: AgentInProject) {
    this.delivery = new Delivery(at)
  }

  /** Goes with a message: the project-wide rules, and what has become of those given earlier. */
  withPrompt(room = Infinity): string | undefined {
    const { map, ledger, agent } = this.at
    ledger.note({ type: 'interrupted' })
    const given = ledger.memory.all(agent).filter(({ how }) => how === 'given')
    const standing = new Map(given.map(({ id }) => [id, standingRule(map.heads, id)]))
    const gone = given.filter(({ id }) => !standing.get(id))
    ledger.note({ type: 'withdrawn', ids: gone.map(({ id }) => id) })
    const withdrawn = gone.length > 0 ? withdrawnText(gone.map(({ name }) => name)) : ''
    const mapped = [...standing.values()].flatMap((rule) => (rule?.glob ? rule : []))
    const slot = {
      carrier: 'prompt',
      room: room - Buffer.byteLength(withdrawn),
      expected: this.#expected([]),
    } as const
    return joined(withdrawn, this.delivery.deliver([...mapped, ...projectWideRules(map.heads)], slot))
  }

  /**
   * A write is refused if it breaks a check, and held if it was composed without its rules in view. What a command
   * will change is not known, so it is held only for the project-wide rules.
   */
  async before(use: Use): Promise<{ refusal?: string; context?: string }> {
    const { map, ledger, agent, projectRoot, cwd, toolRoom } = this.at
    ledger.note({ type: 'read', agent, carrier: 'prompt' })
    if (!isFileWrite(use) && !(use.runs && use.canWrite)) return {}
    const files = use.runs ? [] : projectFiles(projectRoot, use.writes)
    const violations: Violation[] = []
    const checked = files.filter(({ path }) => checksOf(map.heads).at(path).length > 0)
    for (const [tree, own] of groupBy(checked, (file) => [file.tree]))
      violations.push(...(await this.violationsIn({ tree, files: foresee(use.calls, cwd, own) })))
    const paths = files.map(({ path }) => path)
    const governing = use.runs ? projectWideRules(map.heads) : governingAny(map.heads, paths)
    const unseen = governing.filter(
      ({ node }) => node.type === 'rule' && ['unseen', 'unread'].includes(this.delivery.arrivalOf(node)),
    )
    const refusal =
      violations.length > 0
        ? refusalText(map, violations)
        : unseen.length > 0
          ? heldText(unseen.map(({ node }) => node.name))
          : undefined
    const room = refusal ? refusalRoom - Buffer.byteLength(refusal) : toolRoom
    return { refusal, context: this.delivery.deliver(governing, { carrier: 'tool', room, isLast: true }) }
  }

  /** The rules of the files that are being read, as far as they fit. What is left goes at the next chance. */
  forReading({ reads }: Effects): string | undefined {
    return this.#deliverFor(this.#filesAmong(reads), [], this.at.toolRoom)
  }

  /** Goes with the results of tools that have run. Without `changes`, only the files that they name are known. */
  async after(uses: Use[], changes?: CommandChanges): Promise<{ context?: string; violations: Violation[] }> {
    const { map, projectRoot, toolRoom } = this.at
    const read = this.#filesAmong(uses.flatMap(({ reads }) => reads))
    for (const call of uses.flatMap(({ calls }) => calls)) this.#noteOpened(call)
    for (const { path } of read)
      for (const node of map.heads.memo(nodesBySource, ['node']).get(path) ?? [])
        this.delivery.opened(node, 0, true)

    const violations = changes ? await this.violationsIn(changes) : []
    const broken = violations.length > 0 ? brokenByCommandText(map, violations).slice(0, toolRoom / 3) : ''
    const named = uses.flatMap((use) => (isFileWrite(use) ? [] : use.writes))
    const changed = (changes?.files ?? projectFiles(projectRoot, named)).flatMap(pathsOf)
    const rules = this.#deliverFor(read, changed, toolRoom - Buffer.byteLength(broken) - 2)
    return { context: joined(broken, rules), violations }
  }

  #deliverFor(read: ProjectFile[], changed: string[], room: number): string | undefined {
    const { heads } = this.at.map
    const paths = [...read.map(({ path }) => path), ...changed]
    // A subagent gets no message of ours, and nor does an agent that is compacted in mid-turn.
    const governing = paths.length > 0 ? governingAny(heads, paths) : projectWideRules(heads)
    return this.delivery.deliver(governing, { carrier: 'tool', room, expected: this.#expected(read) })
  }

  /** A search names a folder, and reads no file in particular. */
  #filesAmong(reads: string[]): ProjectFile[] {
    return projectFiles(this.at.projectRoot, reads.slice(0, mostReads).filter(isFile))
  }

  #expected(read: ProjectFile[]): Slot['expected'] {
    return () => {
      const { projectRoot, cwd } = this.at
      const started = foldersDownTo(treeHolding(projectRoot, cwd) ?? cwd, cwd)
      const folders = read.flatMap(({ tree, real }) => foldersDownTo(tree, dirname(real)))
      return this.at.instructionFiles({ started, read: [...new Set(folders)] })
    }
  }

  #noteOpened({ tool, input }: ToolCall): void {
    const { map } = this.at
    const request = tool.endsWith('__vibeless_get_node') ? NodeRequest.safeParse(input).data : undefined
    const node = request && map.heads.get('node', request.node_id.trim())
    if (!node?.active) return
    try {
      const answer = getNode(map, node.id, request!)
      this.delivery.opened(node, tokensIn(answer), answer.endsWith((map.read(node.id) as MapNode).content))
    } catch {
      // The agent got this error, and not the node.
    }
  }

  /** Those that these changes bring in. */
  async violationsIn({ tree, files }: CommandChanges): Promise<Violation[]> {
    const known = files.filter(({ before, after }) => before !== undefined || after !== undefined)
    const rules = checksOf(this.at.map.heads).rulesAt(known.flatMap(pathsOf))
    return rules.length > 0 ? (await this.at.checker.judge(tree, rules, known)).violations : []
  }
}

const joined = (...texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n') || undefined
