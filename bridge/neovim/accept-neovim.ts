import type { Socket } from 'node:net'
import { inBackground } from '../base/log'
import type { NeovimServices } from './services'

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
