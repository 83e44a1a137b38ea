import { ownCommands } from './commands/commands'
import type { TrashNeeds } from './commands/trash'
import type { Feature } from './feature'
import { usageHooks } from './turns/usage'
import { chatHandlers, type ViewNeeds } from './views/chat-handlers'

/** The kernel's own commands, handlers and token footer, which plug in as any feature's do. */
export function chatsFeature(needs: ViewNeeds & TrashNeeds): Feature {
  return { commands: ownCommands(needs), handlers: chatHandlers(needs), ...usageHooks(needs.settings) }
}
