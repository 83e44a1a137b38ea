import { log } from '../base/log'
import type { ProjectFiles } from '../map/files/project-files'
import type { Editors } from '../neovim/editors'
import type { Environments } from '../projects/environments'
import type { Projects } from '../projects/projects'
import type { SettingsStore } from '../settings/settings-store'
import { changesFeature } from '../features/changes/changes-feature'
import { changeTotalsFeature } from '../features/changes/totals'
import { finishInterruptedReverts } from '../features/changes/change-commands'
import { revertNewsFeature } from '../features/changes/news'
import { Verdicts } from '../features/changes/verdicts'
import type { Chat } from './chat'
import { Chats } from './chats'
import { slashCommandIn } from './commands/commands'
import { forksFeature } from './commands/forking'
import { Links } from './commands/links'
import { promptFor } from './commands/prompts'
import { subagentChatsFeature } from './commands/subagent-chats'
import { autoCompactFeature } from '../features/context/compacting'
import { contextFeature } from '../features/context/context-feature'
import { expiredCacheFeature } from '../features/context/expired-cache'
import type { ChatFeature } from './feature'
import { ownSessionsFeature } from '../features/history/own-sessions'
import { Orchestration } from '../features/orchestration/orchestration'
import { ClaudeSettings } from './permissions/claude-settings'
import { ProjectGrants } from './permissions/project-grants'
import { ToolGate } from './permissions/tool-gate'
import { limitsFeature } from '../features/scheduling/limits-feature'
import { Scheduler } from '../features/scheduling/scheduler'
import { dropUnfinishedFiles } from './storage/folders'
import { Library } from './storage/library'
import { recover, wasCutShort } from './turns/recovery'
import { Sessions } from './turns/sessions'
import { Turns } from './turns/turns'
import { usageFeature } from './turns/usage'
import { Worktrees } from '../features/worktrees/worktrees'
import { worktreesFeature } from '../features/worktrees/worktrees-feature'

interface Surroundings {
  dataFolder: string
  projects: Projects
  projectFiles: ProjectFiles
  settings: SettingsStore
  environments: Environments
  editors: Editors
}

/** The parts that run chats. Commands, features and views are handed all of it. */
export interface Engine extends Surroundings {
  chats: Chats
  turns: Turns
  sessions: Sessions
  gate: ToolGate
  claudeSettings: ClaudeSettings
  projectGrants: ProjectGrants
  scheduler: Scheduler
  links: Links
  orchestration: Orchestration
  worktrees: Worktrees
  verdicts: Verdicts
  /** Parts outside this folder add theirs before `resumeChats`. */
  features: ChatFeature[]
}

export function createEngine(surroundings: Surroundings, rulesFeature: ChatFeature): Engine {
  const { dataFolder, projects, settings } = surroundings
  const features: ChatFeature[] = []
  const chats = new Chats(new Library(dataFolder, projects, settings), projects, settings)
  const sessions = new Sessions(settings)
  const claudeSettings = new ClaudeSettings(dataFolder, settings)
  const projectGrants = new ProjectGrants(dataFolder)
  const gate = new ToolGate(dataFolder, settings, claudeSettings, projectGrants, features)
  const turns = new Turns({ ...surroundings, features, sessions, gate, claudeSettings })
  const links = new Links(chats, projects, settings)
  const scheduler = new Scheduler({ ...surroundings, chats, turns }, async (chat, text) => {
    const slash = slashCommandIn(text)
    if (slash) throw new Error(`/${slash.command.name} is a command, not a message for the agent.`)
    return promptFor({ ...surroundings, features }, chat, text)
  })
  const orchestration = new Orchestration({ ...surroundings, chats, turns, sessions, gate })
  const engine = {
    ...surroundings,
    chats,
    turns,
    sessions,
    gate,
    claudeSettings,
    projectGrants,
    scheduler,
    links,
    orchestration,
    worktrees: new Worktrees(surroundings),
    verdicts: new Verdicts(dataFolder),
    features,
  }

  // Footers are written in this order.
  features.push(changesFeature(engine), rulesFeature, usageFeature(settings))
  features.push(forksFeature(engine), contextFeature(gate), subagentChatsFeature)
  features.push(worktreesFeature(engine))
  features.push(ownSessionsFeature(dataFolder), revertNewsFeature)
  // A typed message meets them in this order.
  features.push(limitsFeature(engine), expiredCacheFeature(engine), autoCompactFeature(engine))
  features.push(orchestration.feature, changeTotalsFeature)

  chats.on('opened', (chat) => {
    chat.on('permissions', () => chat.turn?.session?.setMode(chat.powers.permissions.mode))
    chat.once('removed', () => void sessions.end((warm) => warm.chat === chat))
    recover(chat, engine)
  })
  projects.on('change', () => {
    const isUntrusted = ({ projectId }: Chat) => !projects.get(projectId).trusted
    for (const { turn } of chats.opened.filter(isUntrusted)) {
      if (!turn || turn.stopRequested) continue
      turn.stopRequested = true
      turn.note('The project is no longer trusted.')
    }
    void sessions.end(({ chat }) => isUntrusted(chat))
  })
  return engine
}

/** Opens the chats that the last bridge left in the middle of something. */
export function resumeChats(engine: Engine): void {
  const { chats, projects, links, claudeSettings, scheduler, orchestration } = engine
  function attempt(what: string, step: () => unknown): void {
    try {
      step()
    } catch (error) {
      log(`${what} could not be recovered`, error)
    }
  }
  for (const { id, name } of projects.list().filter(({ path, missing }) => path && !missing))
    attempt(name, () => chats.library.foldersOf(id).forEach(dropUnfinishedFiles))
  finishInterruptedReverts(engine)
  attempt("What agents did to Claude's settings", () => claudeSettings.settle())
  orchestration.start()
  scheduler.start()
  for (const memory of chats.library.memories()) {
    attempt(memory.data.path, () => {
      links.resume(memory)
      if (wasCutShort(memory)) chats.get(memory.id)
    })
  }
}

/** Keeps the partial replies, and leaves no process behind. */
export async function stopEngine({
  chats,
  turns,
  sessions,
  scheduler,
  links,
  orchestration,
}: Engine): Promise<void> {
  scheduler.stop()
  await orchestration.stop()
  await links.settled()
  await Promise.allSettled(chats.opened.map((chat) => turns.stop(chat)))
  await sessions.end(() => true)
  await chats.saveAll()
}
