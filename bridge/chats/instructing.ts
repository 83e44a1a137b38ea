import { randomUUID } from 'node:crypto'
import type { Chat } from './chat'
import { refuseWhileResponding } from './command'
import type { Needs } from './kernel'

/** Starts a turn at the person's click. Since they did not type it, the CLI acts on no `@path` in it. */
export function instruct(
  { turns, deliveries }: Needs<'turns' | 'deliveries'>,
  chat: Chat,
  text: string,
  prompt?: string,
) {
  return chat.inOrder(() => {
    refuseWhileResponding(chat, 'send this')
    deliveries.budget.renew(chat)
    return turns.submit(chat, { id: randomUUID(), kind: 'User', text, prompt, typed: false, images: [] })
  })
}
