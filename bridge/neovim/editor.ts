import type { ContextEntry } from '#core/chat/commands/context-entry'
import { orUndefined } from '#core/text/or-undefined'
import type { Chat } from '../chats/chat'
import type { Environment } from '../projects/environments'
import { existingFolder, workTreeOf } from '../projects/locate'
import { displayPath } from '../base/paths'
import type { LinkedProject } from '../projects/projects'
import { settingsOf } from '../settings/settings-store'
import type { ChatView } from './chat/chat-view'
import type { PluginLink } from './plugin-link'
import type { AppCalls } from '#core/protocol/app-calls'
import type { ParamsOf, ResultOf } from '#core/protocol/call'
import type { Connection } from '../base/connection'
import { callFeature } from '../chats/feature'
import type { Needs } from '../chats/kernel'
import type { ViewNeeds } from '../chats/views/chat-handlers'

export type EditorNeeds = ViewNeeds & Needs<'dataFolder' | 'projects' | 'addresses' | 'callChanges'>

export interface Greeting {
  pid: number
  environment: Environment
  /** The valid options of its `setup()`, by dotted key. */
  options: Record<string, unknown>
}

/** One attached Neovim. */
export class Editor {
  readonly views = new Map<number, ChatView>()
  readonly attachedAt = new Date()
  cwd = ''
  /** When it last said anything. */
  activeAt = 0
  /** `g:vibing_debug_stream`. */
  showsTrace = false
  /** Its file buffers, when a message was last sent from it. */
  openFiles: string[] = []
  /** What was added to the context while no chat was in view. */
  waitingContext: ContextEntry[] = []
  lastUndo: { name: string; argument: string; projectId: string } | undefined
  /** Markdown about an item of its latest picker. */
  preview = (_number: number) => ''
  readonly #openedProjects = new Set<string>()

  /**
   * This Neovim's own options. The settings store has only those of the Neovim that connected last, but windows and
   * keys differ for each.
   */
  readonly settings = settingsOf(() => this.greeting.options)

  constructor(
    readonly link: PluginLink,
    readonly greeting: Greeting,
    readonly needs: EditorNeeds,
  ) {}

  /** The projects that it is in, or shows a chat of. */
  get projectIds(): string[] {
    const shown = [...this.views.values()].map(({ chat }) => chat.projectId)
    return [...new Set([...shown, this.knownProject()?.id])].filter((id) => id !== undefined)
  }

  /** The project of its working directory. Undefined if there is none, or that directory was deleted. */
  knownProject(): LinkedProject | undefined {
    return orUndefined(() => this.needs.projects.containing(this.cwd))
  }

  /** The project of its working directory, which alone gets its environment. */
  openProject(): LinkedProject {
    const project = this.needs.projects.add(this.cwd)
    if (!this.#openedProjects.has(project.id))
      this.needs.environments.remember(project.path, this.greeting.environment)
    this.#openedProjects.add(project.id)
    return project
  }

  /** Starts a chat whose working directory is Neovim's, which may be a subfolder or a linked worktree. */
  newChat(folder = this.cwd): Chat {
    const { id, path } = this.openProject()
    const cwd = existingFolder(folder)
    const tree = workTreeOf(cwd) ?? path
    // With 'autochdir', a chat file or a commit message puts Neovim in `.vibing` or `.git`. The tree's root is used
    // then.
    const isInternal = /^\.(git|vibing)(\/|$)/.test(displayPath(tree, cwd))
    return this.needs.chats.create(id, { workingDir: displayPath(path, isInternal ? tree : cwd) })
  }

  /** The buffer's chat view, after passing the edits that it still holds to the chat. */
  view(buffer: number): ChatView {
    const view = this.views.get(buffer)
    if (!view) throw new Error('This buffer is not attached to a chat.')
    view.rest()
    view.usedAt = performance.now()
    return view
  }

  viewOf({ id }: Pick<Chat, 'id'>): ChatView | undefined {
    return [...this.views.values()].find((view) => view.chat.id === id)
  }

  /** Gives its buffer number. `back` loads it without a window; no position is the configured one. */
  showChat(chat: Chat, position?: string): Promise<number> {
    return this.link.ask('chat.window.open_file', chat.file.path, position ?? '')
  }

  /** For a chat that the person has asked to see, which the configured `back` would not show. */
  async openChat(id: string): Promise<void> {
    const position = this.settings.get('chat.window.position') === 'back' ? 'current' : undefined
    await this.showChat(this.needs.chats.get(id), position)
  }

  /** Asks a feature, as the app would. */
  call<Name extends keyof AppCalls>(
    name: Name,
    params: ParamsOf<AppCalls[Name]>,
    emit: Connection['emit'] = () => {},
  ): Promise<ResultOf<AppCalls[Name]>> {
    return callFeature(this.needs.features, name, params, emit)
  }

  notify(text: string, level: 'INFO' | 'WARN' = 'INFO'): void {
    this.link.tell('ui.notify', text, level)
  }

  /** Without `label`, an item is a text or has a `label`. */
  async select<Item>(
    prompt: string,
    items: Item[],
    label = (item: Item) => (typeof item === 'string' ? item : (item as { label: string }).label),
    preview?: (item: Item) => string,
  ): Promise<Item | undefined> {
    const labels = items.map((item) => label(item).replace(/\p{Cc}+/gu, ' '))
    this.preview = (number) => preview?.(items[number - 1]!) ?? ''
    const number = await this.link.ask<number | undefined>('ui.select', prompt, labels, preview !== undefined)
    return items[(number ?? 0) - 1]
  }

  input(prompt: string, initial = ''): Promise<string | undefined> {
    return this.link.ask('ui.input', prompt, initial)
  }
}
