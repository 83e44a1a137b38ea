import { createMemo, Show } from 'solid-js'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'

/** For the top of any screen that edits a map: whose it is, and what agents cannot see of it yet. */
export function MapNotices(props: { projectId: string }) {
  const { maps, projects, link } = useServices()
  return (
    <>
      <Show when={props.projectId !== projects.current()?.id}>
        <Banner tone="info">
          <p>
            This is the map of <strong>{projects.byId(props.projectId)?.name}</strong>. The open project is
            still {projects.current()?.name}.
          </p>
          <Button onClick={() => projects.open(props.projectId)}>Switch to it</Button>
        </Banner>
      </Show>
      <Show when={link.online() && maps.sync.problem(props.projectId)}>
        {(problem) => (
          <Banner tone="danger">
            <p>The map is not syncing. {problem()}</p>
          </Banner>
        )}
      </Show>
      <Show when={!link.online() && link.state() !== 'connecting' && maps.sync.isWaiting(props.projectId)}>
        <Banner tone="info" below>
          <p>
            Your edits are saved in this browser. Agents will see them once the bridge is back: run{' '}
            <code>vibeward</code>.
          </p>
        </Banner>
      </Show>
    </>
  )
}

export function ConflictNotice(props: {
  nodes: readonly { id: string; name: string; conflicted?: true }[]
  onOpen: (id: string) => void
}) {
  const conflicted = createMemo(() => props.nodes.filter((node) => node.conflicted))
  return (
    <Show when={conflicted()[0]}>
      {(first) => (
        <Banner tone="warning">
          <p>
            <strong>{first().name}</strong>
            {conflicted().length > 1 ? ` and ${conflicted().length - 1} more were` : ' was'} changed in two
            places at once. Both versions are kept.
          </p>
          <Button onClick={() => props.onOpen(first().id)}>Compare versions</Button>
        </Banner>
      )}
    </Show>
  )
}
