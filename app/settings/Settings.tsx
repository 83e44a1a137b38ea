import './settings.css'
import { A, useParams } from '@solidjs/router'
import { For, type Component } from 'solid-js'
import { Dynamic } from 'solid-js/web'
import { Screen } from '../ui/Screen'
import { BrowserSettings } from './BrowserSettings'
import { OptionList, type OptionPage } from './OptionList'
import { ProjectSettings } from './ProjectSettings'

const options = (page: OptionPage) => () => <OptionList page={page} />

const pages: { id: string; name: string; component: Component }[] = [
  { id: 'project', name: 'Project', component: ProjectSettings },
  { id: 'agents', name: 'Agents', component: options('agents') },
  { id: 'permissions', name: 'Permissions', component: options('permissions') },
  { id: 'chats', name: 'Chats', component: options('chats') },
  { id: 'limits', name: 'Cost and limits', component: options('limits') },
  { id: 'browser', name: 'This browser', component: BrowserSettings },
]

export default function Settings() {
  const params = useParams()
  const page = () => pages.find(({ id }) => id === params.id) ?? pages[0]
  return (
    <Screen title="Settings">
      <nav class="settings-pages" aria-label="Settings pages">
        <For each={pages}>
          {({ id, name }) => (
            <A href={`/settings/${id}`} classList={{ shown: page()?.id === id }}>
              {name}
            </A>
          )}
        </For>
      </nav>
      <div class="screen-body">
        <div class="settings-page stack">
          <Dynamic component={page()?.component} />
        </div>
      </div>
    </Screen>
  )
}
