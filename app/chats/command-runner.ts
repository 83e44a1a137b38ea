import type { CommandResult } from '#core/protocol/chat-calls'
import type { Choice } from '../ui/ChoiceList'
import type { OpenChat } from './open-chat'

/** How a part of the Chats screen runs the bridge's commands. */
export interface CommandRunner {
  run: (name: string, argument?: string) => Promise<void>
  /** Does what a command's result asks of a view: a toast, a dialog, another chat. */
  follow: (result: CommandResult, name?: string, projectId?: string) => void
  /** The commands, for the palette. */
  choices: () => Choice[]
  /** Opens the dialog that asks for a command's argument. */
  askFor: (name: string) => void
}

/** The open chat, for the parts that also run its commands. */
export type ChatWithRunner = OpenChat & CommandRunner
