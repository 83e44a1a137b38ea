import type { CommandInfo, CommandResult } from '#core/protocol/chat-calls'
import { createPlugin } from '../../features/plugins/create-plugin'
import { comment, keep, revert, rewind, unrevert, unrewind } from '../../features/changes/change-commands'
import type { Chat } from '../chat'
import type { Engine } from '../engine'
import { compact } from '../../features/context/compacting'
import { cancelTree, tree } from '../../features/orchestration/tree-commands'
import { cancelResume, pending, schedule } from '../../features/scheduling/schedule-commands'
import { worktreeCommands } from '../../features/worktrees/worktree-commands'
import type { ChatCommand, Command } from './command'
import { clear, context } from './context-commands'
import { dailySummary, dailySummaryAll } from './daily-commands'
import { deleteChats, restoreChats } from './delete-commands'
import { forkChat, handoff } from './offshoot-commands'
import { reloadCommands } from './prompts'
import { subagentChat } from './subagent-chats'
import { setTitle, summarize, summarizeInto } from './summary-commands'
import { agent, effort, model, newSession, save } from './session-commands'
import { allow, ask, deny, permission, permissions } from './permission-commands'

const help: ChatCommand = {
  name: 'help',
  slash: { usage: '', about: 'List the slash commands' },
  run: () => {
    const line = ({ name, slash }: Command) =>
      slash ? [`- \`/${`${name} ${slash.usage}`.trim()}\` ${slash.about}`] : []
    return { markdown: `# Slash commands\n\n${commands.flatMap(line).join('\n')}` }
  },
}

export const commands: Command[] = [
  context,
  clear,
  summarize,
  setTitle,
  summarizeInto,
  forkChat,
  handoff,
  subagentChat,
  ...worktreeCommands,
  rewind,
  unrewind,
  revert,
  unrevert,
  keep,
  comment,
  compact,
  schedule,
  tree,
  cancelTree,
  agent,
  model,
  effort,
  permission,
  permissions,
  allow,
  ask,
  deny,
  newSession,
  save,
  help,
  dailySummary,
  dailySummaryAll,
  pending,
  cancelResume,
  reloadCommands,
  createPlugin,
  deleteChats,
  restoreChats,
]

export function commandNamed(name: string): Command {
  const command = commands.find((candidate) => candidate.name === name)
  if (!command) throw new Error(`There is no command named ${name}.`)
  return command
}

/** Runs a command in a chat or, if its `needsChat` is false, in a project with none open. */
export async function runCommand(
  engine: Engine,
  where: Chat | { projectId: string },
  name: string,
  argument = '',
): Promise<CommandResult> {
  const command = commandNamed(name)
  const chat = 'file' in where ? where : undefined
  if (command.needsChat === false)
    return (await command.run({ ...engine, projectId: where.projectId, chat }, argument.trim())) ?? {}
  if (!chat) throw new Error(`Open a chat first: ${name} needs one.`)
  return (await command.run({ ...engine, chat }, argument.trim())) ?? {}
}

export function menuOf(place: 'chat' | 'list'): CommandInfo[] {
  return commands.flatMap((command) => {
    const entries = place === 'chat' ? command.menu : command.needsChat === false ? command.listMenu : []
    return (entries ?? []).map((entry) => ({ name: command.name, ...entry }))
  })
}

/** A message that is one of our own slash commands. Any other `/word` is for a custom command or the CLI. */
export function slashCommandIn(text: string): { command: Command; argument: string } | undefined {
  const [, word, argument = '', more] = /^\s*\/([\w-]+)(?:[ \t]+([^\n]*))?\s*?(\n.*)?$/s.exec(text) ?? []
  const command = commands.find(
    ({ name, aliases = [], slash }) => slash && [name, ...aliases].includes(word?.toLowerCase() ?? ''),
  )
  if (command && more) throw new Error(`Send /${word} on its own: the lines below it would be lost.`)
  return command && { command, argument: argument.trim() }
}
