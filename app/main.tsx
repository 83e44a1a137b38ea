import './ui/tokens.css'
import './ui/base.css'
import { Navigate, Route, Router } from '@solidjs/router'
import { For } from 'solid-js'
import { render } from 'solid-js/web'
import { createServices, ServicesContext } from './services'
import { homePath, preloadScreenAt, screens } from './shell/screens'
import { Shell } from './shell/Shell'
import { ignoreStrayInput } from './ui/stray-input'
import { applyTheme } from './ui/theme'

function App() {
  return (
    <ServicesContext.Provider value={createServices()}>
      <Router root={Shell}>
        <For each={screens}>
          {(screen) => <Route path={`${screen.path}/:id?`} component={screen.component} />}
        </For>
        <Route path="*" component={() => <Navigate href={homePath} />} />
      </Router>
    </ServicesContext.Provider>
  )
}

preloadScreenAt(location.pathname)
applyTheme()
ignoreStrayInput()
const root = document.querySelector('#root')
if (root) render(App, root)
