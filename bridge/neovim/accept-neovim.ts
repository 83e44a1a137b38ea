import type { Socket } from 'node:net'
import { inBackground } from '../base/log'
import type { NeovimServices } from './services'

/**
 * The plugin also opens a socket that it never writes to, only to notice when the bridge goes. So no code is loaded
 * until data comes.
 */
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
