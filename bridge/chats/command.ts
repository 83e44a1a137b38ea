import type { CommandInfo, CommandResult } from '#core/protocol/chat-calls'
import type { Chat } from './chat'

/** `Needs` is what the command's feature was handed. */
export type InChat<Needs = unknown> = Needs & { chat: Chat }
/** `chat` is the one that the command was run from, if any. */
export type InProject<Needs = unknown> = Needs & { projectId: string; chat?: Chat }

type Outcome = CommandResult | void | Promise<CommandResult | void>
type MenuEntry = Omit<CommandInfo, 'name'>

/** Something a person can do. It is written once, here; the app and Neovim only call it. */
interface Described<Needs> {
  name: string
  aliases?: string[]
  /** Typed as `/name argument`. */
  slash?: { usage: string; about: string }
  /** Its entries in the app's menu of an open chat, which the command palette lists too. */
  menu?: MenuEntry[]
  /** Values to offer for the argument. */
  values?(context: InChat<Needs>): readonly string[] | Promise<readonly string[]>
}

export interface ChatCommand<Needs = unknown> extends Described<Needs> {
  needsChat?: true
  run(context: InChat<Needs>, argument: string): Outcome
}

/** Also runs with no chat open. */
export interface ProjectCommand<Needs = unknown> extends Described<Needs> {
  needsChat: false
  /** Its entries in the menu of the app's chat list. */
  listMenu?: MenuEntry[]
  run(context: InProject<Needs>, argument: string): Outcome
}

export type Command<Needs = unknown> = ChatCommand<Needs> | ProjectCommand<Needs>

/** Hands commands what they need, so that a view can run them with only a chat or a project. */
export function bindCommands<Needs>(needs: Needs, commands: Command<Needs>[]): Command[] {
  return commands.map((command) => ({
    ...command,
    values: (context: InChat) => command.values?.({ ...needs, ...context }) ?? [],
    run: (context: InChat & InProject, argument: string) => command.run({ ...needs, ...context }, argument),
  }))
}

/** The commands of all features. */
export class Commands {
  constructor(private readonly features: { commands?: Command[] }[]) {}

  get all(): Command[] {
    return this.features.flatMap(({ commands }) => commands ?? [])
  }

  named(name: string): Command {
    const command = this.all.find((candidate) => candidate.name === name)
    if (!command) throw new Error(`There is no command named ${name}.`)
    return command
  }

  /** In a chat or, if its `needsChat` is false, in a project with none open. */
  async run(where: Chat | { projectId: string }, name: string, argument = ''): Promise<CommandResult> {
    const command = this.named(name)
    const chat = 'file' in where ? where : undefined
    if (command.needsChat === false)
      return (await command.run({ projectId: where.projectId, chat }, argument.trim())) ?? {}
    if (!chat) throw new Error(`Open a chat first: ${name} needs one.`)
    return (await command.run({ chat }, argument.trim())) ?? {}
  }

  menu(of: 'chat' | 'list'): CommandInfo[] {
    return this.all.flatMap((command) => {
      const entries = of === 'chat' ? command.menu : command.needsChat === false ? command.listMenu : []
      return (entries ?? []).map((entry) => ({ name: command.name, ...entry }))
    })
  }

  /** If a message is one of our own slash commands. Any other `/word` is for a custom command or the CLI. */
  typedIn(text: string): { command: Command; argument: string } | undefined {
    const [, word, argument = '', more] = /^\s*\/([\w-]+)(?:[ \t]+([^\n]*))?\s*?(\n.*)?$/s.exec(text) ?? []
    const command = this.all.find(
      ({ name, aliases = [], slash }) => slash && [name, ...aliases].includes(word?.toLowerCase() ?? ''),
    )
    if (command && more) throw new Error(`Send /${word} on its own: the lines below it would be lost.`)
    return command && { command, argument: argument.trim() }
  }
}

export function refuseWhileResponding(chat: Chat, what: string): void {
  if (chat.turn) throw new Error(`Wait for the reply to finish, or stop it, before you ${what}.`)
}
