import { createMemo, createResource, createSignal, Show } from 'solid-js'
import { lostChatsNews } from '#core/chat/commands/lost-chats'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import type { CommandRunner } from './command-runner'

/** Offers back the chats whose files were deleted by something else. */
export function LostChats(props: { runner: CommandRunner }) {
  const { link, projects } = useServices()
  const [isSettling, setSettling] = createSignal(false)
  const [count, { refetch }] = createResource(
    createMemo(() => link.online() && !isSettling() && projects.current()?.id),
    (projectId) => link.call('chats.lost', { projectId }).catch(() => 0),
    { initialValue: 0 },
  )
  link.on('chats.filesCameOrWent', (projectId) => projectId === projects.current()?.id && void refetch())

  async function settle(how: 'restore' | 'delete'): Promise<void> {
    setSettling(true)
    await props.runner.run('recover', how).finally(() => setSettling(false))
  }

  return (
    <Show when={link.online() && count.latest}>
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
