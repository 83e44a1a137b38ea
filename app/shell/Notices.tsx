import { createEffect, Match, Switch } from 'solid-js'
import { build } from '#core/protocol/version'
import { ProjectNotice } from '../projects/ProjectNotice'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { installApp } from './install-app'
import { PairingForm } from './PairingForm'

/** The one thing most in need of the person's attention, above every screen. */
export function Notices() {
  const { link, projects } = useServices()
  const update = installApp()

  createEffect(() => {
    if (link.state() !== 'mismatch') return
    navigator.serviceWorker.ready.then((registration) => registration.update()).catch(() => {})
  })

  return (
    <Switch>
      <Match when={update()}>
        <Banner tone="info">
          <p>A new version of Vibeward is ready. Your drafts and unsynced edits are kept.</p>
          <Button variant="primary" onClick={() => update()?.()}>
            Update
          </Button>
        </Banner>
      </Match>
      <Match when={link.state() === 'mismatch'}>
        <Banner tone="warning">
          <p>
            This app is {build} and the bridge is {link.bridgeBuild()}. Run <code>vibeward stop</code> and
            start it again, then reload this window.
          </p>
        </Banner>
      </Match>
      <Match when={link.state() === 'unpaired' && projects.current()}>
        <Banner tone="warning">
          <strong>This browser is not paired.</strong>
          <PairingForm />
        </Banner>
      </Match>
      <Match when={link.online() && projects.current()}>
        {(project) => <ProjectNotice project={project()} />}
      </Match>
    </Switch>
  )
}
