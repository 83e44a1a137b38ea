import type { Browsers } from '../base/browsers'
import { orLog } from '../base/log'
import type { ProjectFiles } from '../map/files/project-files'
import type { Environments } from '../projects/environments'
import type { Projects } from '../projects/projects'
import type { SettingsStore } from '../settings/settings-store'
import { CallChanges } from './call-changes'
import { ChatAddresses, type ChatBuffers } from './chat-addresses'
import { ChatCopies } from './chat-copies'
import { Chats } from './chats'
import { Commands } from './command'
import { Deliveries } from './deliveries/deliveries'
import type { Feature } from './feature'
import { ToolGate } from './permissions/tool-gate'
import { dropUnfinishedFiles } from '../projects/vibing-folder'
import { Library } from './storage/library'
import { recover, wasCutShort } from './turns/recovery'
import { Sessions } from './turns/sessions'
import { Turns } from './turns/turns'

interface LowerParts {
  dataFolder: string
  projects: Projects
  projectFiles: ProjectFiles
  settings: SettingsStore
  environments: Environments
  browsers: Browsers
}

type Kernel = ReturnType<typeof createKernel>

/** The parts that a feature, a command or a view asks for. It can reach no others. */
export type Needs<Name extends keyof Kernel> = Pick<Kernel, Name>

/** The caller fills `features`, then calls `startChats`. */
export function createKernel(lower: LowerParts, buffers: ChatBuffers) {
  const { dataFolder, projects, settings } = lower
  const features: Feature[] = []
  const chats = new Chats(new Library(dataFolder, projects, settings), projects, settings, features)
  const copies = new ChatCopies(dataFolder, chats, projects)
  const addresses = new ChatAddresses(chats, projects, buffers)
  const sessions = new Sessions(settings)
  const gate = new ToolGate(dataFolder, settings, features)
  const callChanges = new CallChanges(dataFolder, lower.environments, chats, gate)
  features.push(callChanges.hooks)
  const turns = new Turns({ ...lower, features, sessions, gate })
  const deliveries = new Deliveries({ ...lower, features, chats, addresses, turns })

  chats.on('opened', (chat) => {
    chat.on('permissions', () => chat.turn?.session?.setMode(chat.permissions.current.mode))
    chat.once('removed', () => void sessions.end((warm) => warm.chat === chat))
    recover(chat, turns, gate)
  })
  projects.on('change', () => {
    const untrusted = chats.opened.filter(({ projectId }) => !projects.get(projectId).trusted)
    for (const { turn } of untrusted) {
      if (turn?.stopped.aborted === false) turn.note('The project is no longer trusted.')
      turn?.stop()
    }
    void sessions.end(({ chat }) => untrusted.includes(chat))
  })
  const commands = new Commands(features)
  return {
    ...lower,
    features,
    commands,
    chats,
    copies,
    addresses,
    sessions,
    gate,
    callChanges,
    turns,
    deliveries,
  }
}

/** Takes up what the last bridge left in the middle of something. */
export function startChats({ chats, projects, gate, features, deliveries }: Kernel): void {
  const attempt = (what: string, step: () => unknown) => orLog(`${what} could not be recovered`, step)
  for (const { id, name } of projects.withFolders())
    attempt(name, () => chats.library.foldersOf(id).forEach(dropUnfinishedFiles))
  attempt("What agents did to Claude's settings", () => gate.claudeSettings.settle())
  for (const feature of features) attempt('Unfinished work', () => feature.start?.())
  deliveries.start()
  for (const { id, data } of chats.library.all().filter(wasCutShort)) attempt(data.path, () => chats.get(id))
}

/** Keeps the partial replies, and leaves no process behind. */
export async function stopChats({ chats, turns, sessions, features, deliveries }: Kernel): Promise<void> {
  deliveries.stop()
  await Promise.allSettled(features.map(async (feature) => feature.stop?.()))
  await Promise.allSettled(chats.opened.map((chat) => turns.stop(chat)))
  await sessions.end(() => true)
  await chats.saveAll()
}
