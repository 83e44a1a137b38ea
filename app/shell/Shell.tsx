import './shell.css'
import { useLocation, useNavigate, type RouteSectionProps } from '@solidjs/router'
import { createEffect, ErrorBoundary, lazy, Match, Show, Switch } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { saveAbandonedDrafts } from '../map/autosave'
import { Welcome } from '../projects/Welcome'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { createDialogSlot } from '../ui/dialog-slot'
import { EmptyState } from '../ui/EmptyState'
import { onShortcut } from '../ui/shortcuts'
import { Toasts } from '../ui/Toasts'
import { drawAttention } from './attention'
import { CommandPalette } from './CommandPalette'
import { Notices } from './Notices'
import { PairingForm } from './PairingForm'
import { offerCommand } from '../ui/palette'
import { screens } from './screens'
import { paletteKeys, sheetKeys, Sidebar } from './Sidebar'

const ShortcutSheet = lazy(() => import('./ShortcutSheet'))

export function Shell(props: RouteSectionProps) {
  const { link, projects, storageProblem } = useServices()
  const navigate = useNavigate()
  const place = useLocation()
  const screen = () => screens.find(({ path }) => place.pathname.startsWith(path))
  const show = createDialogSlot()
  const showPalette = () => show((close) => <CommandPalette onClose={close} />)
  const showKeys = () => show((close) => <ShortcutSheet screenName={screen()?.name ?? ''} onClose={close} />)

  onShortcut(paletteKeys, 'Run a command', showPalette)
  offerCommand(sheetKeys, 'Keyboard shortcuts', showKeys)
  for (const { keys, name, path } of screens) {
    const open = () => navigate(path, { state: { pressedAt: Date.now() } })
    for (const key of keys) onShortcut({ key, mod: true, group: 'Everywhere' }, name, open)
  }
  drawAttention()
  saveAbandonedDrafts()
  createEffect(() => {
    document.title = [screen()?.name, projects.current()?.name, 'Vibeward'].filter(Boolean).join(' · ')
  })

  return (
    <div class="shell">
      <Sidebar onPalette={showPalette} onKeys={showKeys} />
      <main class="shell-main" tabIndex={-1}>
        <Notices />
        <Show when={storageProblem()}>
          <h1 class="visually-hidden">Vibeward</h1>
          <EmptyState title="This browser's data cannot be opened">
            <p role="alert">{storageProblem()}</p>
            <Button onClick={() => location.reload()}>Reload</Button>
          </EmptyState>
        </Show>
        <Show when={projects.loaded() && !storageProblem()}>
          <Switch>
            <Match when={!projects.current() && link.state() === 'unpaired'}>
              <h1 class="visually-hidden">Vibeward</h1>
              <EmptyState title="This browser is not paired">
                <PairingForm />
              </EmptyState>
            </Match>
            <Match when={projects.current() || screen()?.worksWithoutProject}>
              <ErrorBoundary
                fallback={(error: unknown) => (
                  <EmptyState title="This screen could not be shown">
                    <p>{messageOf(error)}</p>
                    <Button onClick={() => location.reload()}>Reload</Button>
                  </EmptyState>
                )}
              >
                {props.children}
              </ErrorBoundary>
            </Match>
            <Match when={projects.exchanged() || link.state() === 'offline'}>
              <Welcome />
            </Match>
          </Switch>
        </Show>
      </main>
      <Toasts />
    </div>
  )
}
