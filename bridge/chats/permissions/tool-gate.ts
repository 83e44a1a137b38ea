import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import type { Answer } from '#core/chat/asks/asks'
import { decide, prefixesFor } from '#core/permissions/decide'
import { effectsOf } from '#core/permissions/effects'
import { grantsFor } from '#core/permissions/grants'
import { prefixProblem } from '#core/permissions/prefixes'
import type { Grant, CallFolders, Policy, ToolCall, Judgement } from '#core/permissions/types'
import { messageOf } from '#core/text/message-of'
import { agentFiles } from '../../agents/backends'
import type { Decision, Launch, UseJudgement, SettingsReader, ToolUse } from '../../agents/backend'
import { log } from '../../base/log'
import { workTreeOf } from '../../projects/locate'
import { isInside, namesIn, realPath } from '../../base/paths'
import type { Chat } from '../chat'
import type { Hooks, KnownUse } from '../hooks'
import { describeApproval } from './approval'
import {
  additionalDirectories,
  allowsSandboxedCommands,
  ClaudeSettings,
  type Inherited,
} from './claude-settings'
import { diskOf } from './disk'
import { ProjectGrants } from './project-grants'
import {
  holdNewProtected,
  protectedFiles,
  requireSandbox,
  sandboxNow,
  type ProtectedFiles,
} from './sandbox-guard'
import { whileResponding } from '../questions'

const joined = (texts: (string | undefined)[]) => texts.filter(Boolean).join('\n\n') || undefined
const strictness = { allow: 0, ask: 1, deny: 2 }

/** Prefixes are offered only for a shell command, which is always a single call. */
const prefixGrants = ({ calls: [call] }: Pick<ToolUse, 'calls'>, prefixes: string[]) =>
  prefixes.map((prefix): Grant => ({
    action: 'allow',
    tool: call?.tool ?? '',
    subject: prefix.trim(),
    isPrefix: true,
  }))

/** Where every tool use of every backend is judged, and the person asked. */
export class ToolGate {
  readonly claudeSettings: ClaudeSettings
  readonly projectGrants: ProjectGrants
  /** Where each chat runs and what it inherits, as `prepare` last found them. */
  readonly #prepared = new WeakMap<Chat, { place: CallFolders; inherited: Inherited; launch: Launch }>()
  /** Uses that the features have already guarded, by chat. */
  readonly #guarded = new WeakMap<Chat, Set<string>>()
  /** The protected files that there were before each sandboxed command that still runs. */
  readonly #protectedBefore = new WeakMap<Chat, Map<string, ProtectedFiles>>()

  constructor(
    private readonly dataFolder: string,
    private readonly settings: SettingsReader,
    private readonly features: Hooks[],
  ) {
    this.claudeSettings = new ClaudeSettings(dataFolder, settings)
    this.projectGrants = new ProjectGrants(dataFolder)
  }

  /** Before each turn: notes where the chat runs, reads the person's Claude settings, and completes the launch. */
  async prepare(chat: Chat, launch: Launch): Promise<void> {
    const { readable, scratch } = chat.backend.ownFolders(launch)
    const real = (folders: string[]) => folders.flatMap((folder) => realPath(folder) ?? [])
    const tree = workTreeOf(launch.cwd)
    const isOwnWorktree =
      tree !== undefined && !isInside(tree, launch.projectRoot) && !chat.permissions.confirmed.outsideFolder
    const folder = isOwnWorktree ? tree : launch.cwd
    const ownTree = !isOwnWorktree && isInside(launch.projectRoot, folder) ? launch.projectRoot : folder
    const place: CallFolders = {
      cwd: launch.cwd,
      roots: [...new Set([launch.projectRoot, folder])],
      tree: ownTree,
      disk: diskOf(ownTree, launch.environment),
      home: realPath(launch.environment.HOME ?? homedir()) ?? homedir(),
      dataFolder: this.dataFolder,
      agentFiles,
      readable: real([...readable, ...launch.plugins]),
      scratch: real(scratch),
      realPath,
      namesIn,
    }
    const inherited = await this.claudeSettings.read(launch.projectRoot, launch.environment)
    const named = additionalDirectories(inherited).map((path) => path.replace(/^~(?=\/|$)/, () => place.home))
    place.additional = real(named.map((path) => resolve(launch.projectRoot, path)))
    this.#prepared.set(chat, { place, inherited, launch })
    if (await this.#usesSandbox(chat, launch, inherited))
      launch.sandbox = sandboxNow(this.#policyOf(chat), place)
    this.#guarded.set(chat, new Set())
    chat.verdicts.clear()
    const listing = { id: '', calls: [{ tool: 'Bash', input: { command: 'ls' } }] }
    launch.canSearchByShell = this.judge(chat, listing).action === 'allow'
    launch.allowedUnseen = chat.backend.unseenTools.filter(
      (tool) => this.judge(chat, { id: tool, calls: [{ tool, input: {} }] }).action === 'allow',
    )
  }

  /** Throws for the Sandboxed mode where no sandbox works. Without one, Claude's setting just leaves commands asking. */
  async #usesSandbox(chat: Chat, launch: Launch, inherited: Inherited): Promise<boolean> {
    const { backend, permissions } = chat
    const mode = permissions.modeOutsidePlan
    const isInherited =
      backend.sandbox?.followsClaudeSettings &&
      allowsSandboxedCommands(inherited) &&
      !/^(auto|bypass)/.test(mode)
    if (mode !== 'sandboxed' && !isInherited) return false
    try {
      await requireSandbox(backend, launch)
      return true
    } catch (error) {
      if (permissions.current.mode === 'sandboxed') throw error
      return false
    }
  }

  inheritedBy(chat: Chat): Inherited | undefined {
    return this.#prepared.get(chat)?.inherited
  }

  placeOf(chat: Chat, { cwd }: Pick<ToolUse, 'cwd'> = {}): CallFolders {
    const prepared = this.#prepared.get(chat)
    if (!prepared) throw new Error('This chat has no turn that could use a tool.')
    return cwd === undefined ? prepared.place : { ...prepared.place, cwd: realPath(cwd) ?? cwd }
  }

  /**
   * Why a list, rule or grant denies a call that Vibeward makes for the agent, such as attaching a file. Undefined
   * until `prepare` has run.
   */
  denialOf(chat: Chat, call: ToolCall): string | undefined {
    if (!this.#prepared.has(chat)) return undefined
    const { action, by, reason } = this.judge(chat, { id: '', calls: [call] })
    return action === 'deny' && by !== 'mode' ? reason : undefined
  }

  async beforeTool(chat: Chat, given: ToolUse): Promise<UseJudgement> {
    try {
      const calls = this.features.map(({ tool }) => tool?.replace?.(chat, given)).find(Boolean)
      const use = await this.#withEffects(chat, { ...given, calls: calls ?? given.calls })
      const judgement = { ...(await this.#judgeAndGuard(chat, use)), replacedBy: calls }
      if (judgement.action === 'deny') chat.verdicts.set(use.id, { denial: judgement.reason })
      if (judgement.action !== 'allow') return judgement
      const leftToCli = judgement.by === 'mode' && chat.permissions.current.mode === 'auto'
      if (judgement.by === 'sandbox') {
        const running = this.#protectedBefore.get(chat) ?? new Map<string, ProtectedFiles>()
        this.#protectedBefore.set(chat, running.set(use.id, this.#protectedFiles(chat)))
      }
      await this.#beforeRun(chat, use)
      return { ...judgement, leftToCli }
    } catch (error) {
      return {
        action: 'deny',
        reason: `Vibeward could not check this call: ${messageOf(error)}`,
        by: 'default',
      }
    }
  }

  async approve(chat: Chat, given: ToolUse, signal: AbortSignal, cliReason?: string): Promise<Decision> {
    try {
      const use = await this.#withEffects(chat, given)
      const decision = await this.#settle(chat, use, await this.#judgeAndGuard(chat, use), signal, cliReason)
      if (decision.allowed) await this.#beforeRun(chat, use)
      else chat.verdicts.set(use.id, { denial: decision.denial ?? decision.message })
      return decision
    } catch (error) {
      return { allowed: false, message: `Vibeward could not check this call: ${messageOf(error)}` }
    }
  }

  async afterRun(chat: Chat, given: ToolUse): Promise<string | undefined> {
    const texts: (string | undefined)[] = []
    try {
      const use = await this.#withEffects(chat, given)
      for (const { tool } of this.features) texts.push((await tool?.afterRun?.(chat, use)) ?? undefined)
      texts.push(await this.#holdNewProtected(chat, use))
    } catch (error) {
      log('Following up a tool call failed', error)
    }
    return joined(texts)
  }

  #protectedFiles(chat: Chat): ProtectedFiles {
    return protectedFiles(this.placeOf(chat), this.#prepared.get(chat)?.launch.sandbox?.readOnly ?? [])
  }

  async #holdNewProtected(chat: Chat, { id }: ToolUse): Promise<string | undefined> {
    const running = this.#protectedBefore.get(chat)
    const before = running?.get(id)
    running?.delete(id)
    const reason =
      'A sandboxed command wrote this protected file, which your own tools may run. If you deny, it is renamed.'
    const mayKeep = (file_path: string) =>
      this.askPerson(chat, 'KeepFile', { file_path }, reason).then(
        () => true,
        () => false,
      )
    return before && holdNewProtected(before, this.#protectedFiles(chat), mayKeep)
  }

  /** For a tool of ours that is about to do what no list can allow. Throws unless the person agrees. */
  async askPerson(chat: Chat, tool: string, input: Record<string, string>, reason: string): Promise<void> {
    const use = { id: randomUUID(), calls: [{ tool, input }] }
    const decision = await whileResponding(chat, (signal) => this.approve(chat, use, signal, reason))
    if (!decision.allowed) throw new Error(`${reason} ${decision.message}`)
  }

  /** Turns an answer into a decision, and stores its grants if it also covers later calls. */
  applyAnswer(chat: Chat, use: Pick<ToolUse, 'calls' | 'cwd'>, answer: Answer | undefined): Decision {
    if (!answer || !('action' in answer)) return { allowed: false, message: 'Nobody approved this call.' }
    const allowed = answer.action.startsWith('allow')
    const grants = () =>
      allowed && answer.prefixes
        ? prefixGrants(use, answer.prefixes)
        : use.calls.flatMap((call) => grantsFor(call, this.placeOf(chat, use), allowed ? 'allow' : 'deny'))
    if (answer.action === 'allow_for_project') this.projectGrants.add(chat.projectId, grants())
    if (answer.action.endsWith('session'))
      chat.stored.saveOrHold({ grants: [...chat.stored.data.grants, ...grants()] })
    chat.emit('permissions')
    if (allowed) return { allowed }
    const words = answer.message
      ? `They said: ${answer.message}`
      : 'Do not retry it. Find another way, or ask them.'
    const denial = `${answer.by ?? 'You'} denied it${answer.message ? `: ${answer.message}` : '.'}`
    return { allowed, message: `${answer.by ?? 'The user'} denied this call. ${words}`, denial }
  }

  async #withEffects(chat: Chat, use: ToolUse): Promise<KnownUse> {
    let { calls } = use
    const isMcp = calls.some(({ tool }) => /^mcp__/i.test(tool))
    const servers = isMcp
      ? this.features.flatMap(({ launch }) => launch?.toolServers?.(() => chat) ?? [])
      : []
    for (const server of servers)
      calls = await Promise.all(calls.map(async (call) => server.complete?.(call) ?? call))
    const effects = calls.map((call) => effectsOf(call, this.placeOf(chat, use)))
    return {
      ...use,
      calls,
      reads: effects.flatMap(({ reads }) => reads),
      writes: effects.flatMap(({ writes }) => writes),
      runs: effects.some(({ runs }) => runs),
      canWrite: effects.some(({ canWrite }) => canWrite),
    }
  }

  #policyOf(chat: Chat, moreGrants: Grant[] = []): Policy {
    return {
      chat: chat.permissions.current,
      inherited: this.inheritedBy(chat)?.lists ?? [],
      rules: this.settings.get('permissions.rules', chat.projectId),
      defaultDenyRules: this.settings.get('permissions.default_deny_rules'),
      grants: [...this.projectGrants.of(chat.projectId), ...chat.stored.data.grants, ...moreGrants],
    }
  }

  judge(chat: Chat, use: ToolUse, moreGrants: Grant[] = []): Judgement {
    const policy = this.#policyOf(chat, moreGrants)
    const judgements = use.calls.map((call) => decide(call, policy, this.placeOf(chat, use)))
    const [strictest] = judgements.sort((a, b) => strictness[b.action] - strictness[a.action])
    return strictest ?? { action: 'ask', reason: 'The CLI did not say what this call does.', by: 'default' }
  }

  async #judgeAndGuard(chat: Chat, use: KnownUse): Promise<UseJudgement> {
    const judgement = this.judge(chat, use)
    const guarded = this.#guarded.get(chat)
    if (judgement.action === 'deny' || guarded?.has(use.id)) return judgement
    const contexts: (string | undefined)[] = []
    for (const { tool } of this.features) {
      const { refusal, stop = 'refused', context } = (await tool?.guard?.(chat, use)) ?? {}
      contexts.push(context)
      if (refusal) chat.ruleStops.set(use.id, stop)
      if (refusal) return { action: 'deny', reason: refusal, by: 'rule', context: joined(contexts) }
    }
    guarded?.add(use.id)
    return { ...judgement, context: joined(contexts) }
  }

  async #settle(
    chat: Chat,
    use: KnownUse,
    judgement: Judgement,
    signal: AbortSignal,
    cliReason?: string,
  ): Promise<Decision> {
    const decided = ({ action, by, reason }: Judgement): Decision | undefined => {
      if (action === 'deny') return { allowed: false, message: reason }
      const { mode } = chat.permissions.current
      if (action === 'allow' && (!cliReason || by === 'grant' || mode === 'bypassPermissions'))
        return { allowed: true }
      return mode === 'dontAsk' ? { allowed: false, message: cliReason ?? reason } : undefined
    }
    const already = decided(judgement)
    if (already) return already
    const { onceGrants } = chat.permissions
    if (onceGrants.length > 0 && this.judge(chat, use, onceGrants).by === 'grant') {
      chat.permissions.onceGrants = []
      return { allowed: true }
    }

    for (const { tool } of this.features) await tool?.beforeAsk?.(chat, use)

    // An answer to another approval, or a change of mode, may settle this one too.
    const moot = new AbortController()
    const withdraw = () => moot.abort()
    const reconsider = () => decided(this.judge(chat, use)) && withdraw()
    chat.on('permissions', reconsider)
    this.projectGrants.on('added', reconsider)
    signal.addEventListener('abort', withdraw)
    if (signal.aborted) withdraw()
    // Beside the CLI's reason, "Nothing allows it" is noise for a call that names no file or command.
    const isRedundant =
      cliReason && judgement.by === 'default' && !use.runs && use.reads.length + use.writes.length === 0
    const reason = [cliReason, judgement.action === 'ask' && !isRedundant && judgement.reason]
      .filter(Boolean)
      .join(' ')
    const place = this.placeOf(chat, use)
    const approval = describeApproval(use, reason, place.cwd)
    if (place.cwd !== chat.cwd) approval.details.push({ label: 'Folder', value: place.cwd })
    const grants = use.calls.flatMap((call) => grantsFor(call, place, 'allow'))
    approval.onceOnly = this.judge(chat, use, grants).action !== 'allow'
    const areEnough = (prefixes: string[]) =>
      this.judge(chat, use, prefixGrants(use, prefixes)).action === 'allow'
    const prefixes =
      use.calls[0] && !cliReason ? prefixesFor(use.calls[0], this.#policyOf(chat), place) : undefined
    if (prefixes && areEnough(prefixes)) approval.prefixes = prefixes
    const check = (given: Answer) => {
      if (!('action' in given && given.prefixes)) return
      const [problem] = given.prefixes.flatMap((prefix) => prefixProblem(prefix) ?? [])
      if (problem) throw new Error(problem)
      if (!approval.prefixes || !areEnough(given.prefixes))
        throw new Error('That would not allow this command. Keep the words that it starts with.')
    }
    const answer = await chat.asks.ask(approval, moot.signal, { use: cliReason ? undefined : use, check })
    chat.off('permissions', reconsider)
    this.projectGrants.off('added', reconsider)
    return (
      (!answer && !signal.aborted && decided(this.judge(chat, use))) || this.applyAnswer(chat, use, answer)
    )
  }

  async #beforeRun(chat: Chat, use: KnownUse): Promise<void> {
    for (const { tool } of this.features) await tool?.beforeRun?.(chat, use)
    chat.verdicts.set(use.id, { allowedAt: Date.now() })
  }
}
