import SquareTerminal from 'virtual:icons/square-terminal'
import { Show } from 'solid-js'
import type { ParamsOf } from '#core/protocol/call'
import type { neovimCalls } from '#core/protocol/neovim-calls'
import { useServices } from '../services'
import { IconButton } from '../ui/Button'
import type { OpenChat } from './open-chat'

type NeovimTarget = Omit<ParamsOf<(typeof neovimCalls)['neovim.open']>, 'projectId' | 'chatId'>

/** Nothing, unless a Neovim is attached to the chat's project. */
export function OpenInNeovim(props: { chat: OpenChat; place: NeovimTarget }) {
  const { link, chats, hasNeovim } = useServices()
  const projectId = () => chats.byId[props.chat.id]?.projectId ?? ''
  return (
    <Show when={hasNeovim(projectId())}>
      <IconButton
        label="Open in Neovim"
        icon={SquareTerminal}
        onClick={() =>
          link.call('neovim.open', { projectId: projectId(), chatId: props.chat.id, ...props.place })
        }
      />
    </Show>
  )
}
