import { dirname } from 'node:path'
import { referenceFor, worthNaming } from '#core/map/file-suggestions'
import { groupBy } from '#core/map/group-by'
import { tokensIn } from '#core/map/heads'
import { isRule } from '#core/map/knowledge'
import type { MapNode } from '#core/map/records'
import { nodesBySource } from '#core/map/suggestions'
import type { Effects } from '#core/permissions/effects'
import type { ToolCall, RuleStop } from '#core/permissions/types'
import { checksOf } from '#core/rules/checks'
import { forbiddenCommands } from '#core/rules/forbidden-commands'
import { projectWideRules, rulesFor, standingRule } from '#core/rules/governing'
import { pathsOf, type CheckFailure, type Findings, type Violation } from '#core/rules/violations'
import { paragraphs } from '#core/text/lists'
import { isFile } from '../../base/files'
import { getNode, NodeRequest } from '../../map/tools/spec-node'
import type { Judge } from '../checks/checker'
import { withoutRestorations } from '../checks/drift-state'
import type { CommandChanges } from './command-changes'
import { previewWrite } from './preview-write'
import { RuleDelivery, type Recipient, type Slot } from './delivery'
import { isConfirmation, type HeldWrites } from './held-writes'
import { filesFoundBy, filesNamedIn } from './likely-files'
import { foldersDownTo, projectFiles, type ProjectFile } from './project-paths'
import {
  brokenByCommandText,
  forbiddenCommandText,
  heldText,
  nothingHeldText,
  refusalText,
  uncheckedText,
  withdrawnText,
} from './wording'

export interface AgentInProject extends Recipient {
  projectRoot: string
  cwd: string
  checker: Judge
  /** Where the bridge keeps the project's drift, and with it each frozen file's original state. */
  driftFile: string
  /** The most bytes that reach the model whole with a tool's result. */
  toolRoom: number
  /** Absent if the CLI does not let us replace a write's content. */
  heldWrites?: HeldWrites
  /** What the person has asked for lately. */
  task: string
  /** The files that the CLI will probably load by itself once it reads a file in these folders. */
  filesLoadedOnRead?(folders: string[]): string[]
}

export type Use = Effects & { calls: ToolCall[]; output?: string }

/** The most bytes of a refusal that every CLI was seen to pass on to the model uncut. */
const refusalRoom = 39_000
/** Characters of a message that suggestions go by. */
export const longestTask = 1000
const mostReads = 200
const mostReadsToSuggestFor = 5

/** Whether the files that it changes are known before it runs. */
export const isFileWrite = ({ runs, writes }: Effects) => !runs && writes.length > 0

/** What the spec map has to say to one agent at each step of its work: the same in a chat and in a terminal. */
export class AgentRules {
  readonly delivery: RuleDelivery

  constructor(private readonly at: AgentInProject) {
    this.delivery = new RuleDelivery(at)
  }

  /** Goes with a message: the project-wide rules, those of the paths that it names, and changes to earlier ones. */
  withPrompt(message: string, room = Infinity): string | undefined {
    const { map, ledger, agent } = this.at
    ledger.note({ type: 'interrupted' })
    const given = ledger.memory.all(agent).filter(({ how }) => how === 'given')
    const standing = new Map(given.map(({ id }) => [id, standingRule(map.heads, id)]))
    const gone = given.filter(({ id }) => !standing.get(id))
    ledger.note({ type: 'withdrawn', ids: gone.map(({ id }) => id) })
    const withdrawn = gone.length > 0 ? withdrawnText(gone.map(({ name }) => name)) : ''
    const mapped = [...standing.values()].flatMap((rule) => (rule?.glob ? rule : []))
    const likely = filesNamedIn(message, this.at)
    const slot = this.#slot('prompt', room - Buffer.byteLength(withdrawn), [], likely)
    return joined(withdrawn, this.delivery.deliver([...mapped, ...projectWideRules(map.heads)], slot))
  }

  /**
   * Before a tool runs. A write is refused if it breaks a check or cannot be checked, and held if the agent has not
   * read its files' rules yet. A command's files are not known in advance, so it is held only for the project-wide
   * rules.
   */
  async before(use: Use): Promise<{ refusal?: string; stop?: RuleStop; context?: string }> {
    const { map, ledger, agent, projectRoot, cwd, toolRoom, usage, heldWrites } = this.at
    ledger.note({ type: 'read', agent, carrier: 'prompt' })
    if (use.calls.some(isConfirmation)) return { refusal: nothingHeldText }
    const forbidden = forbiddenCommands(checksOf(map.heads).commands, use.calls)
    usage?.count('refused', forbidden)
    if (forbidden.length > 0) return { refusal: forbiddenCommandText(map, forbidden), stop: 'refused' }
    if (!isFileWrite(use) && !(use.runs && use.canWrite)) return {}
    const files = use.runs ? [] : projectFiles(projectRoot, use.writes)
    const [violations, failures] = [[] as Violation[], [] as CheckFailure[]]
    const checked = files.filter(({ path }) => checksOf(map.heads).at(path).length > 0)
    for (const [tree, own] of groupBy(checked, (file) => [file.tree])) {
      const found = await this.#judge({ tree, files: previewWrite(use.calls, cwd, own) })
      violations.push(...found.violations)
      failures.push(...found.failures)
    }
    const paths = files.map(({ path }) => path)
    const governing = use.runs ? projectWideRules(map.heads) : rulesFor(map.heads, paths)
    const unseen = governing.filter(({ node }) =>
      ['unseen', 'unread'].includes(this.delivery.arrivalOf(node)),
    )
    const stopped = (stop: RuleStop, refusal: string) => ({
      stop,
      refusal,
      context: deliver(refusalRoom - Buffer.byteLength(refusal)),
    })
    const deliver = (room: number) =>
      this.delivery.deliver(governing, { carrier: 'tool', room, isLast: true })
    usage?.count('refused', violations)
    if (violations.length > 0) return stopped('refused', refusalText(map, violations))
    if (failures.length > 0) return stopped('refused', uncheckedText(map, failures))
    if (unseen.length === 0) return { context: deliver(toolRoom) }
    const names = unseen.map(({ node }) => node.name)
    return stopped('held', heldText(names, heldWrites?.keep(use.calls) ?? []))
  }

  /** The rules of the files that are being read, as far as they fit. What is left goes at the next chance. */
  forReading({ reads }: Effects): string | undefined {
    return this.#deliverFor(this.#filesAmong(reads), [], [], this.at.toolRoom)
  }

  /** Goes with the results of tools that have run. Without `changes`, only the files that they name are known. */
  async after(uses: Use[], changes?: CommandChanges): Promise<{ context?: string; violations: Violation[] }> {
    const { map, projectRoot, toolRoom } = this.at
    const read = this.#filesAmong(uses.flatMap(({ reads }) => reads))
    const tickets = uses.flatMap(({ calls }) => calls).flatMap((call) => this.#noteOpened(call) ?? [])
    for (const { path } of read)
      for (const node of nodesBySource(map.heads).get(path) ?? [])
        if (!isRule(node)) this.delivery.opened(node, 0, true)

    const violations = changes ? await this.violationsIn(changes) : []
    const broken = violations.length > 0 ? brokenByCommandText(map, violations).slice(0, toolRoom / 3) : ''
    const named = uses.flatMap((use) => (isFileWrite(use) ? [] : use.writes))
    const changed = (changes?.files ?? projectFiles(projectRoot, named)).flatMap(pathsOf)
    const likely = [
      ...tickets.flatMap((ticket) => filesNamedIn(ticket, this.at)),
      ...uses.flatMap((use) => filesFoundBy(use, this.at)),
    ]
    const roomAfter = (text = '') => toolRoom - Buffer.byteLength(text) - 2
    const rules = joined(broken, this.#deliverFor(read, changed, likely, roomAfter(broken)))
    return { context: joined(rules, await this.#suggestFor(read, roomAfter(rules))), violations }
  }

  #deliverFor(read: ProjectFile[], changed: string[], likely: ProjectFile[], room: number) {
    const { map, ledger, agent } = this.at
    const awaited = ledger.memory
      .all(agent)
      .flatMap(({ id, how }) => (how === 'expected' && standingRule(map.heads, id)) || [])
    const rules = [
      ...awaited,
      // These normally go with the prompt. A subagent gets no prompt from us, and compaction in mid-turn loses them.
      ...projectWideRules(map.heads),
      ...rulesFor(map.heads, [...read.map(({ path }) => path), ...changed]),
    ]
    return this.delivery.deliver(rules, this.#slot('tool', room, read, likely))
  }

  /** An agent that reads many files at once is skimming, and gets no suggestions. */
  async #suggestFor(read: ProjectFile[], room: number): Promise<string | undefined> {
    const { map, task } = this.at
    if (read.length > mostReadsToSuggestFor) return undefined
    const closeness = new Map(
      read.flatMap(({ path }) => [...referenceFor(map.heads, map.documentHistory, path)]),
    )
    if (closeness.size === 0) return undefined
    return this.delivery.suggest(worthNaming(closeness, task ? await map.suggestions(task) : []), room)
  }

  /** Folders are left out: a search of one reads no file in particular. */
  #filesAmong(reads: string[]): ProjectFile[] {
    return projectFiles(this.at.projectRoot, reads.slice(0, mostReads).filter(isFile))
  }

  #slot(carrier: Slot['carrier'], room: number, read: ProjectFile[], likely: ProjectFile[]): Slot {
    const folders = [...read, ...likely].flatMap(({ tree, real }) => foldersDownTo(tree, dirname(real)))
    return {
      carrier,
      room,
      likely: rulesFor(
        this.at.map.heads,
        likely.map(({ path }) => path),
      ),
      expected: () => this.at.filesLoadedOnRead?.([...new Set(folders)]) ?? [],
    }
  }

  /** Notes a node that the call opened. If it opened a ticket, gives that ticket's text. */
  #noteOpened({ tool, input }: ToolCall): string | undefined {
    const { map } = this.at
    const request = tool.endsWith('__vibeless_get_node') ? NodeRequest.safeParse(input).data : undefined
    const record = request && map.read(request.node_id.trim())
    if (record?.kind === 'ticket') return `${record.name}\n${record.content}`
    const node = record && map.heads.get('node', record.id)
    if (!node?.active) return
    try {
      const answer = getNode(map, node.id, request!)
      this.delivery.opened(node, tokensIn(answer), answer.endsWith((map.read(node.id) as MapNode).content))
    } catch {
      // The agent got this error, and not the node.
    }
  }

  /** Only the violations that these changes bring in. */
  async violationsIn(changes: CommandChanges): Promise<Violation[]> {
    return (await this.#judge(changes)).violations
  }

  async #judge({ tree, files }: CommandChanges): Promise<Findings> {
    const known = files.filter(({ before, after }) => before !== undefined || after !== undefined)
    const rules = checksOf(this.at.map.heads).rulesAt(known.flatMap(pathsOf))
    if (rules.length === 0) return { violations: [], failures: [] }
    const { violations, failures } = await this.at.checker.judge(tree, rules, known)
    return { violations: withoutRestorations(violations, this.at.driftFile), failures }
  }
}

const joined = (...texts: (string | undefined)[]) => paragraphs(...texts) || undefined
