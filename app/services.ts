import { createContext, createSignal, useContext } from 'solid-js'
import { messageOf } from '#core/text/message-of'
import { Credentials } from './link/credentials'
import { createLink, Disconnected } from './link/link'
import { createSearchClient } from './store/search-client'
import { createChatIndex } from './store/chat-index'
import { openDatabase } from './store/database'
import { createFormDrafts } from './store/form-drafts'
import { createMapStore } from './store/maps'
import { createProjectStore } from './store/projects'
import { toastError } from './ui/toast'

export type Services = ReturnType<typeof createServices>

/** What lives as long as the tab does. */
export function createServices() {
  const credentials = new Credentials()
  const link = createLink(credentials)
  const [storageProblem, setStorageProblem] = createSignal<string>()
  const database = openDatabase((error) => setStorageProblem(messageOf(error)))
  // A lost connection is not reported: background work starts over with the next one.
  const report = (error: unknown) => {
    if (!(error instanceof Disconnected) && !storageProblem()) toastError(error)
  }
  const projects = createProjectStore(database, link, report)
  const maps = createMapStore({ database, link, projects, report })
  const chats = createChatIndex({ database, link, projects, report })
  const formDrafts = createFormDrafts(database)
  const neovims = link.query('neovim.projects', () => ({}))
  link.on('neovim.projects', neovims.refetch)
  const hasNeovim = (projectId: string) => link.online() && neovims.value()?.includes(projectId)
  const search = createSearchClient()

  function spendUnusedCode(): void {
    const code = credentials.takeUnusedCode()
    if (code) link.call('pairings.spend', { code }).catch(report)
  }
  link.onConnected(spendUnusedCode)

  function pair(pairingLink: string): void {
    const projectId = credentials.takeLink(pairingLink)
    if (projectId) projects.open(projectId)
    if (link.online()) spendUnusedCode()
    else link.connect()
  }

  function pairFromAddress(): void {
    if (!location.hash.startsWith('#pair=')) return
    pair(location.hash)
    history.replaceState(history.state, '', location.pathname + location.search)
  }

  pairFromAddress()
  window.addEventListener('hashchange', pairFromAddress)

  return {
    link,
    credentials,
    pair,
    database,
    storageProblem,
    report,
    projects,
    maps,
    chats,
    formDrafts,
    hasNeovim,
    search,
  }
}

export const ServicesContext = createContext<Services>()

export function useServices(): Services {
  const services = useContext(ServicesContext)
  if (!services) throw new Error('useServices was called outside the app.')
  return services
}
