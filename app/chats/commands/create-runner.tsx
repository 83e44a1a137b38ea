import { useNavigate } from '@solidjs/router'
import { lazy } from 'solid-js'
import type { CommandInfo, CommandResult } from '#core/protocol/chat-calls'
import { useServices } from '../../services'
import { createDialogSlot } from '../../ui/dialog-slot'
import { toast } from '../../ui/toast'
import type { CommandRunner } from '../command-runner'
import type { OpenChat } from '../open-chat'

export const ResultDialog = lazy(() => import('./ResultDialog'))
export const ArgumentDialog = lazy(() => import('./ArgumentDialog'))

/** Runs the bridge's commands in a chat or, with none, in the project, and does what their results ask of a view. */
export function createCommandRunner(chat?: OpenChat): CommandRunner {
  const { link, maps, projects, hasNeovim, report } = useServices()
  const navigate = useNavigate()
  // Two slots, so that a slow command's result does not close a dialog that is being typed in.
  const [showResult, showInput] = [createDialogSlot(), createDialogSlot()]
  const currentProject = () => chat?.state()?.projectId ?? projects.current()?.id ?? ''

  function follow(result: CommandResult, name = '', projectId = currentProject()): void {
    const { message, undo, openChat, openFile } = result
    const takeBack = undo && {
      label: 'Undo',
      run: async () => follow(await link.call('chats.command', { projectId, ...undo }), undo.name, projectId),
    }
    if (message) toast(message, { action: takeBack })
    if (openChat) navigate(`/chats/${openChat}`, { state: { isNew: true } })
    const merged = result.isMerged && chat?.state()
    if (merged)
      import('../shipping/finish-ticket').then(({ finishTicket }) => finishTicket(maps, merged)).catch(report)
    if (result.openWorktree && chat) navigate(`/chats/${chat.id}?review`)
    if (openFile && hasNeovim(projectId))
      link.call('neovim.open', { projectId, path: openFile }).catch(report)
    showResult((close) => <ResultDialog chat={chat} result={result} name={name} run={run} onClose={close} />)
  }

  async function run(name: string, argument = '', onDone?: () => void): Promise<void> {
    const projectId = currentProject()
    const result = await (chat
      ? chat.command(name, argument)
      : link.call('chats.command', { projectId, name, argument }))
    onDone?.()
    follow(result, name, projectId)
  }

  const menu = chat ? chat.query('chat.commands', () => ({})) : link.query('chats.commands', () => ({}))

  function start({ name, title, argument, input }: CommandInfo) {
    if (!input) return run(name, argument)
    showInput((close) => (
      <ArgumentDialog
        title={title}
        input={input}
        chat={chat?.state()}
        run={(typed) => run(name, typed, close)}
        onClose={close}
      />
    ))
  }
  const choices = () =>
    (menu.value() ?? []).map((entry) => ({ label: entry.title, choose: () => start(entry) }))

  function askFor(name: string): void {
    const entry = menu.value()?.find((each) => each.name === name)
    if (entry) void start(entry)
  }

  return { run, follow, choices, askFor }
}
