import type { Socket } from 'node:net'
import { inBackground } from '../base/log'
import type { SpecMaps } from '../map/spec-maps'
import type { Rules } from '../rules/rules'
import type { Editors } from './editors'
import type { EditorNeeds } from './editor'

export interface NeovimServices {
  needs: EditorNeeds
  editors: Editors
  maps: SpecMaps
  rules: Pick<Rules, 'keepClipping'>
  /** A pairing link to a screen of the app. */
  appLink(route: string, projectId: string): string
}

/** A socket that stays silent is only how a Neovim notices that the bridge is gone. */
export function acceptNeovim(socket: Socket, services: NeovimServices): void {
  socket.once('readable', () => {
    if (socket.readableLength === 0) return void socket.destroy()
    const loading = import('./accept-editor')
    inBackground(
      'Attaching a Neovim',
      loading.then(({ acceptEditor }) => acceptEditor(socket, services)),
    )
  })
}
