import { resolve } from 'node:path'
import type { CommandResult } from '#core/protocol/chat-calls'
import type { Chat } from '../chats/chat'
import type { Editor } from './editor'
import { buildPermission } from './permission-builder'
import { decidePullRequest } from './pull-request'
import { showWorktree } from './worktree-review'

interface Origin {
  where: Chat | { projectId: string }
  /** The command's name. */
  name?: string
  /** Where a chat that it gives is opened. */
  position?: string
  /** A draft that it gives is taken as it is. */
  skipsEditing?: boolean
}

export async function runAndFollow(editor: Editor, origin: Origin & { name: string }, argument: string) {
  await follow(editor, await editor.needs.commands.run(origin.where, origin.name, argument), origin)
}

/** Does what a command's result asks of a view. */
export async function follow(editor: Editor, result: CommandResult, origin: Origin): Promise<void> {
  const { where, name, position } = origin
  const { chats, projects } = editor.needs
  const { message, markdown, openChat, openFile, openPermissions, pick, undo } = result
  if (openChat) await editor.showChat(chats.get(openChat), position)
  if (openFile)
    await editor.link.ask('files.open', { path: resolve(projects.linked(where.projectId).path, openFile) })
  if (result.openWorktree && 'file' in where) await showWorktree(editor, where)
  if (markdown) editor.link.tell('ui.show', markdown)
  if (undo) editor.lastUndo = { ...undo, projectId: where.projectId }
  if (message) editor.notify(undo ? `${message} :VibingUndo takes it back.` : message)

  if (result.openPullRequest && 'file' in where) {
    const { title } = result.openPullRequest
    const decision = await decidePullRequest(editor, where, title, !!origin.skipsEditing)
    if (decision) await runAndFollow(editor, { where, name: 'pull-request' }, JSON.stringify(decision))
  }
  const built = openPermissions && (await buildPermission(editor))
  if (built) await runAndFollow(editor, { where, name: built.command }, built.argument)
  const picked = pick && (await editor.select(pick.about ?? pick.title, choicesIn(pick)))
  const next = pick?.command ?? name
  if (picked && next) await runAndFollow(editor, { ...origin, name: next }, picked.argument)
}

/** `vim.ui.select` picks one item, so "all of them" is one more. */
function choicesIn({ options, several }: NonNullable<CommandResult['pick']>) {
  if (!several || options.length < 2) return options
  const argument = options.map((option) => option.argument).join('\n')
  return [...options, { label: `${several} all ${options.length}`, argument }]
}
