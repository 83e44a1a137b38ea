import { useLocation } from '@solidjs/router'
import { Match, Switch } from 'solid-js'
import type { Project } from '#core/protocol/project-calls'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'

export function ProjectNotice(props: { project: Project }) {
  const place = useLocation()
  // On the home screen, the first-run guide asks instead.
  const isHome = () => ['/', '/chats'].includes(place.pathname)
  return (
    <Switch>
      <Match when={props.project.missing}>
        <Banner tone="warning">
          <p>
            The folder <code>{props.project.path}</code> is gone. The spec map is safe:{' '}
            <a href="/settings/project">link the new folder</a>.
          </p>
        </Banner>
      </Match>
      <Match when={props.project.path && !props.project.trusted && !isHome()}>
        <Banner tone="warning">
          <p>
            Do you trust <code>{props.project.path}</code>? Until you do, no agent, git command, hook or
            plugin runs in it.
          </p>
          <TrustButton project={props.project} />
        </Banner>
      </Match>
    </Switch>
  )
}

export function TrustButton(props: { project: Project }) {
  const { link } = useServices()
  return (
    <Button
      variant="primary"
      disabled={!link.online()}
      onClick={() => link.call('projects.trust', { id: props.project.id, trusted: true })}
    >
      Trust project
    </Button>
  )
}
