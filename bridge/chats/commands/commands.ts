import { bindCommands, type ChatCommand, type Command } from '../command'
import type { Needs } from '../kernel'
import { deleteChats, recoverChats, restoreChats } from './delete-commands'
import { allow, ask, deny, permission, permissions } from './permission-commands'
import { agent, effort, model, newSession, save } from './session-commands'
import type { TrashNeeds } from './trash'

const help: ChatCommand<Needs<'commands'>> = {
  name: 'help',
  slash: { usage: '', about: 'List the slash commands' },
  run: ({ commands }) => {
    const line = ({ name, slash }: Command) =>
      slash ? [`- \`/${`${name} ${slash.usage}`.trim()}\` ${slash.about}`] : []
    return { markdown: `# Slash commands\n\n${commands.all.flatMap(line).join('\n')}` }
  },
}

/** The commands that belong to no feature. */
export function ownCommands(needs: TrashNeeds & Needs<'commands'>): Command[] {
  return bindCommands(needs, [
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
    deleteChats,
    restoreChats,
    recoverChats,
  ])
}
