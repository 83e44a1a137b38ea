import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { idFrom } from '#core/map/new-records'
import { effectsOf } from '#core/permissions/effects'
import type { CallFolders } from '#core/permissions/types'
import { checksOf, describeCheck, withChecks } from '#core/rules/checks'
import { mainAgent } from '#core/rules/memory'
import { outcomeWords } from '#core/rules/passes'
import { pathsOf } from '#core/rules/violations'
import { agentFiles } from '../../agents/backends'
import { denial, eventOf, longestHookContext, outputOf, type HookInput } from '../../agents/claude/hook-io'
import { instructionFiles } from '../../agents/claude/instruction-files'
import { currentText } from '../../agents/file-text'
import { log } from '../../base/log'
import { takeSnapshot } from '../../git/worktrees/trees'
import type { SpecMap } from '../../map/spec-map'
import type { Environment } from '../../projects/environments'
import { isRepositoryRoot, treeHolding } from '../../projects/locate'
import { namesIn, realPath } from '../../base/paths'
import type { LinkedProject } from '../../projects/projects'
import { SettingsStore } from '../../settings/settings-store'
import { changesSince } from '../checks/changes-since'
import { Checker } from '../checks/checker'
import { reviewFile } from '../review/waiting'
import { AgentRules, isFileWrite, longestTask, type Use } from './agent-rules'
import { followsCommands, mostChecked } from './command-changes'
import { memoryEntryOf } from './delivery'
import { forgetHeldWrites, HeldWrites } from './held-writes'
import { forgetOldSessions, Ledger, sessionFolder } from './ledger'
import { UsageLog } from './usage-log'
import { foldersDownTo, projectFiles } from './project-paths'
import { TerminalTurn } from './terminal-turn'

interface HookProject {
  dataFolder: string
  project: LinkedProject
  map: SpecMap
  cwd: string
}

type HookCall = { tool_name: string; tool_input: Record<string, unknown> }

/** One hook of a `claude` that runs outside Vibeward. Each is a process of its own, so all state is in files. */
export class TerminalHook {
  readonly #folder: string
  readonly #agent: string
  readonly #ledger: Ledger
  readonly #heldWrites: HeldWrites
  readonly #rules: AgentRules
  readonly #turn: TerminalTurn

  constructor(
    private readonly input: HookInput,
    private readonly here: HookProject,
  ) {
    const { dataFolder, project, map, cwd } = here
    this.#folder = sessionFolder(dataFolder, input.session_id)
    this.#agent = input.agent_id ?? mainAgent
    this.#ledger = new Ledger(this.#folder)
    this.#heldWrites = new HeldWrites(this.#folder, this.#agent, cwd)
    this.#turn = new TerminalTurn(this.#folder)
    let files: Promise<string[]> | undefined
    const listFiles = async (root: string) => (await import('../../map/files/list-files')).listFiles(root)
    this.#rules = new AgentRules({
      map,
      cwd,
      task: input.hook_event_name === 'PostToolBatch' ? (currentText(this.#taskFile) ?? '') : '',
      // A hook may run before the CLI has reported the files of its start, so those are expected too.
      filesLoadedOnRead: (folders) =>
        instructionFiles(cwd, [...foldersDownTo(project.path, cwd), ...folders]),
      agent: this.#agent,
      ledger: this.#ledger,
      usage: new UsageLog(dataFolder, project.id),
      heldWrites: this.#heldWrites,
      projectRoot: project.path,
      checker: new Checker((root) => (files ??= listFiles(root))),
      driftFile: reviewFile(dataFolder, project.id, 'drift'),
      budget: new SettingsStore(dataFolder).get('rules.token_budget'),
      toolRoom: longestHookContext,
    })
  }

  /** The fields of the hook's answer. `raw` is its input as it came. */
  async answer(raw: string): Promise<object | undefined> {
    const { input } = this
    const [agent, ledger] = [this.#agent, this.#ledger]
    const context = (additionalContext: string | undefined) =>
      additionalContext ? { additionalContext } : undefined
    switch (input.hook_event_name) {
      case 'UserPromptSubmit':
        if (!existsSync(this.#folder)) forgetOldSessions(this.here.dataFolder)
        if (!this.#claim(raw)) return undefined
        this.#turn.end()
        this.#keepTask(input.prompt)
        return context(this.#rules.withPrompt(input.prompt, longestHookContext))
      case 'PreToolUse': {
        if (!this.#claim(raw)) return undefined
        const [restored] =
          this.#heldWrites.restore([{ tool: input.tool_name, input: input.tool_input }]) ?? []
        const use = this.#useOf({ ...input, tool_input: restored?.input ?? input.tool_input })
        if (use.canWrite && !isFileWrite(use)) await this.#noteTree()
        const { refusal, stop, context: given } = await this.#rules.before(use)
        // If the ledger cannot be saved, the same write would be held every time.
        const stands = refusal && (ledger.isSaved || stop !== 'held')
        if (stands) return denial(refusal, given)
        if (isFileWrite(use) && this.#checksTurnEnd)
          for (const { tree, path } of projectFiles(this.here.project.path, use.writes))
            this.#turn.willWrite(tree, path)
        return restored ? { ...context(given), updatedInput: restored.input } : context(given)
      }
      case 'PostToolBatch': {
        if (!this.#claim(raw)) return undefined
        // The batch also lists refused calls. A node counts as opened only if the answer has its id in brackets.
        const ran = input.tool_calls.filter(
          ({ tool_input: { node_id: id }, tool_response: answer = '' }) =>
            typeof id !== 'string' || JSON.stringify(answer).includes(`[${id.trim()}]`),
        )
        const changes = await this.#changes()
        if (changes?.files.length && this.#checksTurnEnd)
          this.#turn.changedByCommand(changes.tree, changes.files.flatMap(pathsOf))
        const after = await this.#rules.after(
          ran.map((call) => ({ ...this.#useOf(call), output: outputOf(call.tool_response) })),
          changes,
        )
        ledger.note({ type: 'read', agent })
        return context(after.context)
      }
      case 'PostCompact':
        ledger.note({ type: 'compacted', agent })
        return undefined
      case 'Stop': {
        const verdict = this.#checksTurnEnd && this.#claim(raw) ? await this.#checkTurnEnd() : undefined
        rmSync(join(this.#folder, 'claims'), { recursive: true, force: true })
        rmSync(this.#taskFile, { force: true })
        forgetHeldWrites(this.#folder)
        ledger.note({ type: 'read', agent, carrier: 'prompt' })
        return verdict
      }
      default: {
        const event = eventOf(input)
        const entry = event && memoryEntryOf(event)
        if (entry) ledger.note(entry)
        return undefined
      }
    }
  }

  get #checksTurnEnd(): boolean {
    const { rules } = checksOf(this.here.map.heads)
    return withChecks(rules, ({ kind }) => kind === 'together' || kind === 'passes').length > 0
  }

  /** A `reason` sends the agent back to work, and a `systemMessage` is shown to the person. */
  async #checkTurnEnd() {
    const { dataFolder, project, map } = this.here
    const [{ Passes }, { checkTurnEnd }] = await Promise.all([
      import('../passes/passes'),
      import('./turn-end'),
    ])
    const passes = new Passes({
      dataFolder,
      checksOf: () => checksOf(map.heads),
      environmentOf: async () => (project.trusted ? (process.env as Record<string, string>) : undefined),
      seconds: () => new SettingsStore(dataFolder).get('rules.command_seconds'),
    })
    const found = []
    for (const work of this.#turn.work())
      found.push(await checkTurnEnd(map, passes, { ...work, projectId: project.id }))
    const reason = found.flatMap(({ request }) => request ?? []).join('\n\n')
    if (reason) {
      this.#turn.sentBack()
      return { decision: 'block', reason }
    }
    this.#turn.end()
    const problems = found.flatMap(({ left, commands }) => [
      ...left.map(({ check }) => describeCheck(check)),
      ...commands
        .filter(({ outcome }) => outcome !== 'passed')
        .map((each) => `${each.command}: ${outcomeWords(each)}`),
    ])
    return problems.length > 0 ? { systemMessage: `Vibeward's checks: ${problems.join('; ')}` } : undefined
  }

  get #taskFile(): string {
    return join(this.#folder, 'task')
  }

  /** Stores the person's message, which the turn's later hooks are not given. */
  #keepTask(prompt: string): void {
    try {
      writeFileSync(this.#taskFile, prompt.slice(0, longestTask), { mode: 0o600 })
    } catch (error) {
      log('The message could not be kept for suggestions', error)
    }
  }

  /** False if another process is answering this input: the hook may be in both the person's settings and the project's. */
  #claim(raw: string): boolean {
    const claims = join(this.#folder, 'claims')
    try {
      mkdirSync(claims, { recursive: true, mode: 0o700 })
      writeFileSync(join(claims, createHash('sha1').update(raw).digest('hex')), '', { flag: 'wx' })
      return true
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== 'EEXIST' || !existsSync(claims)
    }
  }

  #useOf({ tool_name: tool, tool_input: input }: HookCall): Use {
    const { cwd, dataFolder, project } = this.here
    const roots = [project.path]
    const place: CallFolders = {
      cwd,
      dataFolder,
      roots,
      tree: project.path,
      home: homedir(),
      agentFiles,
      readable: [],
      scratch: [],
      realPath,
      namesIn,
    }
    return { calls: [{ tool, input }], ...effectsOf({ tool, input }, place) }
  }

  get #scratch(): string {
    return join(this.#folder, `tree-${idFrom(this.#agent)}`)
  }

  #snapshot(tree: string) {
    return takeSnapshot(tree, join(this.#scratch, 'objects'), process.env as Environment)
  }

  /**
   * Takes a snapshot before a response's first command, to compare with afterwards. Not in an untrusted project, since
   * it runs git.
   */
  async #noteTree(): Promise<void> {
    const { project, map, cwd } = this.here
    const tree = project.trusted && followsCommands(map.heads) && treeHolding(project.path, cwd)
    const file = join(this.#scratch, 'before')
    if (!tree || !isRepositoryRoot(tree) || existsSync(file)) return
    try {
      writeFileSync(file, `${(await this.#snapshot(tree)).tree}\n${tree}`)
    } catch (error) {
      log('The tree could not be read before a command', error)
    }
  }

  async #changes() {
    const file = join(this.#scratch, 'before')
    if (!existsSync(file)) return undefined
    try {
      const [before = '', tree = ''] = readFileSync(file, 'utf8').split(/\n(.*)/s)
      const { git, tree: snapshot } = await this.#snapshot(tree)
      const files = await changesSince(git, before, checksOf(this.here.map.heads), {
        snapshot,
        most: mostChecked,
      })
      return { tree, files: files.filter(({ path }) => !path.startsWith('.vibing/')) }
    } catch (error) {
      log("Listing a command's changes failed", error)
      return undefined
    } finally {
      rmSync(this.#scratch, { recursive: true, force: true })
    }
  }
}
