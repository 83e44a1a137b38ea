import { useServices } from '../../services'
import type { OpenChat } from '../open-chat'

export const toolLabel = (name: string) => name.replace(/^mcp__.*?__/, '')

/** Gives a text with its paths as from the root of the chat's own tree. One in any other tree stays whole. */
export function useShortPaths(chat: OpenChat): (text: string) => string {
  const { projects, chats } = useServices()
  return (text) => {
    const root = chat.state()?.tree ?? projects.byId(chats.byId[chat.id]?.projectId ?? '')?.path
    return root ? text.replaceAll(`${root}/`, '') : text
  }
}
