import { Show } from 'solid-js'
import { lostChatsNews } from '#core/chat/commands/lost-chats'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import type { CommandRunner } from './command-runner'

/** Offers back the chats whose files were deleted by something else. */
export function LostChats(props: { runner: CommandRunner }) {
  const { link, projects } = useServices()
  const projectId = () => projects.current()?.id ?? ''
  const count = link.query('chats.lost', () => ({ projectId: projectId() }))
  link.on('chats.filesCameOrWent', (id) => id === projectId() && count.refetch())
  const settle = (how: 'restore' | 'delete') => props.runner.run('recover', how).finally(count.refetch)

  return (
    <Show when={link.online() && count.value()}>
      {(lost) => (
        <Banner tone="warning">
          <p>{lostChatsNews(lost())}</p>
          <Button variant="primary" onClick={() => settle('restore')}>
            Restore
          </Button>
          <Button variant="quiet" onClick={() => settle('delete')}>
            Delete
          </Button>
        </Banner>
      )}
    </Show>
  )
}
