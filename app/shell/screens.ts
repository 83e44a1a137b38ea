import type { Icon } from 'virtual:icons'
import ClipboardCheck from 'virtual:icons/clipboard-check'
import FileText from 'virtual:icons/file-text'
import LayersIcon from 'virtual:icons/layers'
import MessagesSquare from 'virtual:icons/messages-square'
import Milestone from 'virtual:icons/milestone'
import NetworkIcon from 'virtual:icons/network'
import SearchIcon from 'virtual:icons/search'
import SettingsIcon from 'virtual:icons/settings'
import TicketIcon from 'virtual:icons/ticket'
import { lazy, type Component } from 'solid-js'

export interface Screen {
  name: string
  /** An item of the screen is at `path/id`. */
  path: string
  icon: Icon
  /** Pressed with Ctrl, or Cmd on macOS. The first is the one shown. */
  keys: string[]
  component: Component & { preload(): Promise<unknown> }
  /** Code that the screen loads by itself to show an item. */
  loadItem?: () => Promise<unknown>
  /** Shown beside the name in the sidebar. */
  badge?: Component
  worksWithoutProject?: boolean
}

export const homePath = '/chats'

/** In the sidebar's order. */
// oxfmt-ignore
export const screens: Screen[] = [
  { name: 'Chats', path: '/chats', icon: MessagesSquare, keys: ['1'], component: lazy(() => import('../chats/Chats')), loadItem: () => import('../chats/ChatView'), badge: lazy(() => import('../chats/asks/WaitingCount')) },
  { name: 'Spec Editor', path: '/spec', icon: FileText, keys: ['2'], component: lazy(() => import('../spec/SpecEditor')) },
  { name: 'Phase Planner', path: '/phases', icon: Milestone, keys: ['3'], component: lazy(() => import('../phases/PhasePlanner')) },
  { name: 'Tickets', path: '/tickets', icon: TicketIcon, keys: ['4'], component: lazy(() => import('../tickets/Tickets')) },
  { name: 'Review', path: '/review', icon: ClipboardCheck, keys: ['5'], component: lazy(() => import('../review/Review')), badge: lazy(() => import('../review/ReviewCount')) },
  { name: 'Context Editor', path: '/context', icon: LayersIcon, keys: ['6'], component: lazy(() => import('../context/ContextEditor')) },
  { name: 'Topology', path: '/topology', icon: NetworkIcon, keys: ['7'], component: lazy(() => import('../topology/Topology')) },
  { name: 'Settings', path: '/settings', icon: SettingsIcon, keys: ['8'], component: lazy(() => import('../settings/Settings')), worksWithoutProject: true },
  { name: 'Search', path: '/search', icon: SearchIcon, keys: ['/', 'k'], component: lazy(() => import('../search/Search')) },
]

/** Fetches all at once what an address would load step by step, and only after the database had opened. */
export function preloadScreenAt(address: string): void {
  const screen = screens.find(({ path }) => (address === '/' ? homePath : address).startsWith(path))
  const isItem = screen && address.startsWith(`${screen.path}/`)
  // The screen reports a failure when it is shown.
  void Promise.allSettled([screen?.component.preload(), isItem && screen.loadItem?.()])
}
