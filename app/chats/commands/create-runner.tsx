import { useNavigate } from '@solidjs/router'
import { createResource, createSignal, lazy, Show } from 'solid-js'
import type { CommandInfo, CommandResult } from '#core/protocol/chat-calls'
import { useServices } from '../../services'
import type { Choice } from '../../ui/ChoiceList'
import { toast } from '../../ui/toast'
import type { CommandRunner } from '../command-runner'
import type { OpenChat } from '../open-chat'

export const CommandDialogs = lazy(() => import('./CommandDialogs'))

/** Runs the bridge's commands in a chat or, with none, in the project, and does what their results ask of a view. */
export function createCommandRunner(chat?: OpenChat): CommandRunner {
  const { link, maps, projects, hasNeovim, report } = useServices()
  const navigate = useNavigate()
  const [shown, setShown] = createSignal<CommandResult & { name: string }>()
  const [asking, setAsking] = createSignal<CommandInfo>()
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
    setShown({ ...result, name })
  }

  async function run(name: string, argument = ''): Promise<void> {
    const projectId = currentProject()
    const result = chat
      ? chat.call('chat.command', { name, argument })
      : link.call('chats.command', { projectId, name, argument })
    follow(await result, name, projectId)
  }

  const [menu] = createResource(
    chat ? chat.isLive : link.online,
    () => (chat ? chat.call('chat.commands', {}) : link.call('chats.commands', {})).catch(() => []),
    { initialValue: [] },
  )
  const choices = (): Choice[] =>
    menu.latest.map((entry) => ({
      label: entry.title,
      choose: () => (entry.input ? setAsking(entry) : run(entry.name, entry.argument)),
    }))

  const askFor = (name: string) => setAsking(menu.latest.find((entry) => entry.name === name))

  const Dialogs = () => (
    <Show when={asking() ?? shown()}>
      <CommandDialogs
        chat={chat}
        asking={asking()}
        shown={shown()}
        run={run}
        onAsked={() => setAsking()}
        onClose={() => setShown()}
      />
    </Show>
  )

  return { run, follow, choices, askFor, Dialogs }
}
