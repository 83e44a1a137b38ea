import { A } from '@solidjs/router'
import Command from 'virtual:icons/command'
import Download from 'virtual:icons/download'
import Keyboard from 'virtual:icons/keyboard'
import { For, Show } from 'solid-js'
import type { LinkState } from '../link/link'
import { ProjectSwitcher } from '../projects/ProjectSwitcher'
import { useServices } from '../services'
import { Button, IconButton } from '../ui/Button'
import { ariaKeys, keyLabel } from '../ui/shortcuts'
import { canInstall, install } from './install'
import { screens } from './screens'

const stateNames: Record<LinkState, string> = {
  connecting: 'Connecting…',
  online: 'Connected',
  offline: 'Bridge offline',
  unpaired: 'Not paired',
  mismatch: 'Versions differ',
}

export const paletteKeys = { key: 'p', mod: true, whileTyping: true, group: 'Everywhere' }
export const sheetKeys = { key: '?', group: 'Everywhere' }

export function Sidebar(props: { onPalette: () => void; onKeys: () => void }) {
  const { link } = useServices()
  return (
    <aside class="sidebar" aria-label="Sidebar">
      <Button class="skip-sidebar" onClick={() => document.querySelector('main')?.focus()}>
        Skip the sidebar
      </Button>
      <ProjectSwitcher />
      <nav aria-label="Screens">
        <For each={screens}>
          {(screen) => {
            const shortcut = { key: screen.keys[0] ?? '', mod: true }
            return (
              <A
                href={screen.path}
                class="link-row"
                title={screen.name}
                aria-keyshortcuts={ariaKeys(shortcut)}
              >
                <screen.icon aria-hidden="true" />
                <span class="sidebar-label">{screen.name}</span>
                {screen.badge && <screen.badge />}
                <kbd aria-hidden="true">{keyLabel(shortcut)}</kbd>
              </A>
            )
          }}
        </For>
      </nav>
      <Show when={canInstall()}>
        <Button
          variant="quiet"
          class="sidebar-install"
          icon={Download}
          title="Install as an app"
          onClick={install}
        >
          <span class="sidebar-label">Install as an app</span>
        </Button>
      </Show>
      <footer>
        <p class="connection" role="status" data-state={link.state()} title={stateNames[link.state()]}>
          <span class="sidebar-label">{stateNames[link.state()]}</span>
        </p>
        <IconButton
          label="Command palette"
          title={`Command palette (${keyLabel(paletteKeys)})`}
          icon={Command}
          onClick={props.onPalette}
        />
        <IconButton
          label="Keyboard shortcuts"
          title={`Keyboard shortcuts (${keyLabel(sheetKeys)})`}
          icon={Keyboard}
          onClick={props.onKeys}
        />
      </footer>
    </aside>
  )
}
