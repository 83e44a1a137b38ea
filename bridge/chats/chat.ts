import { EventEmitter } from 'node:events'
import { dirname, join, resolve } from 'node:path'
import type { Answer } from '#core/chat/asks/asks'
import { isSubagentId, type Fields } from '#core/chat/chat-fields'
import { readDraft, writeDraft } from '#core/chat/edits'
import { trimBlankLines } from '#core/chat/escape'
import type { RuleStop } from '#core/permissions/types'
import type { ToolRun } from '#core/chat/reply/events'
import { mergeTexts } from '#core/chat/merge'
import { fieldTimeOf } from '#core/chat/time'
import { readDenials } from '#core/permissions/entries'
import type { ChatStatus, TurnRecord } from '#core/protocol/chat-calls'
import type { Backend, SettingsReader, TurnSettings } from '../agents/backend'
import { backendOrStandIn } from '../agents/backends'
import { Throttle } from '../base/throttle'
import { workTreeOf } from '../projects/locate'
import { expandHome, isInside, realPath } from '../base/paths'
import type { LinkedProject, Projects } from '../projects/projects'
import { PendingAsks } from './pending-asks'
import { ChatPermissions } from './chat-permissions'
import { ChatFile, type Author } from './storage/chat-file'
import type { StoredChat } from './storage/stored-chat'
import { remakeChatFolder } from './storage/folders'
import { Sidecar } from './storage/sidecar'
import type { Turn } from './turn'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { isLinkedWorktree } from '../map/files/ignore-rules'

const briefToolMs = 80
const progressMs = 200

interface Events {
  /** Something other than the text changed. */
  state: []
  /** A reply's record was written. */
  record: [TurnRecord]
  /** A turn is over: its footers are written and the chat is idle. */
  turnEnded: []
  /** What may run unasked changed. */
  permissions: []
  answered: [Answer]
  /** The person accepted or refused all that the chat's state listed as `unconfirmed`. */
  confirmed: [accepted: boolean]
  trace: [line: string]
  /** The chat was deleted. */
  removed: []
}

/** One open chat: its file, what is stored of it, and what is going on in it. */
export class Chat extends EventEmitter<Events> {
  readonly id: string
  readonly file: ChatFile
  readonly sidecar: Sidecar
  readonly asks: PendingAsks
  readonly permissions: ChatPermissions
  /** The tool calls that are running, by id. A background subagent has some between turns too. */
  readonly running = new Map<string, ToolRun & { startedAt: number; printed?: string; steps?: number }>()
  /** What the gate said of this turn's tool uses, by id. */
  readonly verdicts = new Map<string, { denial?: string; allowedAt?: number }>()
  /** The tool uses that a rule has stopped, by id. */
  readonly ruleStops = new Map<string, RuleStop>()
  turn: Turn | undefined
  /** What a command is having the utility model do. */
  working: string | undefined
  /** Views and processes that need it to stay open. */
  readonly holders = new Set<unknown>()
  /** The queued messages that were last put back into the draft. */
  returnedTexts: string[] = []
  /** The linked worktree that holds its file, as vibing.nvim left them. */
  readonly #tree: string | undefined
  #stateDue = false
  readonly #throttle = new Throttle()
  #shownTools = new Set<string>()
  /** Runs steps that start turns or processes one after another. A step must not wait for another. */
  readonly inOrder = oneAtATime()

  constructor(
    readonly stored: StoredChat,
    path: string,
    private readonly projects: Projects,
    private readonly settings: SettingsReader,
  ) {
    super()
    this.setMaxListeners(0)
    this.id = stored.id
    const tree = workTreeOf(dirname(path))
    const isLinked = tree && !isInside(tree, this.project.path) && projects.rootOf(tree) === this.project.path
    this.#tree = isLinked ? tree : undefined
    this.file = new ChatFile(
      path,
      join(stored.folder, 'unsaved.md'),
      () => this.turn !== undefined,
      (folder) => remakeChatFolder(this.project.path, folder),
    )
    this.sidecar = new Sidecar(stored.folder)
    this.asks = new PendingAsks(
      this.file,
      () => this.changed(),
      (answer) => this.emit('answered', answer),
    )
    this.permissions = new ChatPermissions(this, projects, settings)
    this.file.on('disk', () => this.changed())
    this.file.on('edited', ({ author }, before) => {
      if (before.source === this.file.frontmatter.source) return
      if (author === 'person') this.permissions.confirmEdit(before)
      this.emit('permissions')
      this.changed()
    })
  }

  get projectId(): string {
    return this.stored.data.projectId
  }

  get project(): LinkedProject {
    return this.projects.linked(this.projectId)
  }

  /** From the project's root, as links between chats write it. */
  get shownPath(): string {
    return this.stored.data.path
  }

  get backend(): Backend {
    return backendOrStandIn(this.field('agent') ?? this.settings.get('adapter', this.projectId))
  }

  /** Where `working_dir` starts from. */
  get root(): string {
    return this.#tree ?? this.project.path
  }

  /** The real folder that `working_dir` names. Nothing may run there until `permissions` agrees. */
  get cwd(): string {
    return this.folderNamed(this.field('working_dir'))
  }

  /** The root of the git working tree that it runs in. One above the project is left out, as it was never trusted. */
  get repository(): string | undefined {
    const [tree, { path }] = [workTreeOf(this.cwd), this.project]
    return tree !== undefined && tree !== path && isInside(tree, path) ? undefined : tree
  }

  /** The folder of the linked worktree that it runs in. */
  get worktree(): string | undefined {
    const tree = workTreeOf(this.cwd)
    return tree && !isInside(tree, this.project.path) && isLinkedWorktree(tree) ? tree : undefined
  }

  /** Only a well-formed id counts: an agent can write the field, and an `@path` in it would be read unasked. */
  get subagentId(): string | undefined {
    const id = this.field('subagent_id')
    return id && isSubagentId(id) ? id : undefined
  }

  get turnSettings(): TurnSettings {
    const model = this.field('model') ?? this.settings.get('agent.default_model', this.projectId)
    const takesModel = model !== 'default' && this.backend.takesModel(model)
    const effort = this.field('effort')?.toLowerCase()
    const { mode, deny } = this.permissions.current
    const unreadable = readDenials(deny, this.settings.get('permissions.rules', this.projectId))
    return { model: takesModel ? model : undefined, effort, mode, unreadable }
  }

  get status(): ChatStatus {
    const [ask] = this.asks.all
    if (ask) return ask.kind === 'question' ? 'asked_question' : 'waiting_approval'
    if (this.turn) return 'responding'
    return this.stored.data.failed ? 'error' : 'idle'
  }

  get draft(): string {
    return readDraft(this.file.document).text
  }

  folderNamed(workingDir = '.'): string {
    const path = resolve(this.root, expandHome(workingDir))
    return realPath(path) ?? path
  }

  field(key: string): string | undefined {
    return this.file.frontmatter.text(key)
  }

  /** With `person` as the author, what the fields widen counts at once. */
  setFields(fields: Fields, author: Author = 'bridge'): void {
    const all = author === 'person' ? { ...fields, updated_at: fieldTimeOf(new Date()) } : fields
    this.file.edit(this.file.frontmatter.edits(all), author)
  }

  /** Changes the draft from `base` to `text`, keeping whatever else was typed meanwhile. */
  editDraft(base: string, text: string): void {
    const merged = mergeTexts(trimBlankLines(base), trimBlankLines(text), this.draft)
    this.file.edit(writeDraft(this.file.document, merged))
    // Only what is typed into the file answers a question: not a comment on a diff, nor the app's message box.
    if (text !== '') this.asks.noteMessage()
  }

  record(turn: TurnRecord): void {
    this.sidecar.addTurn(turn)
    this.emit('record', turn)
  }

  /** Tells views that the state changed. Calls in the same tick make one update. */
  changed(): void {
    if (this.#stateDue) return
    this.#stateDue = true
    queueMicrotask(() => {
      this.#stateDue = false
      this.#shownTools = new Set(this.running.keys())
      this.emit('state')
    })
  }

  /** Like `changed`, but throttled, for what may change hundreds of times a second. */
  progressed(): void {
    this.#throttle.soon(progressMs, () => this.changed())
  }

  /**
   * Updates views for a tool that began or ended. Most tools end within moments, so a new one is shown only if it
   * lasts.
   */
  toolChanged(id: string): void {
    if (this.#shownTools.has(id)) this.changed()
    else if (this.running.has(id))
      setTimeout(() => this.running.has(id) && this.changed(), briefToolMs).unref()
  }
}
