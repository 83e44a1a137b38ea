import { join } from 'node:path'
import { onLines } from '../../base/lines'
import { listenPrivately } from '../../base/local-socket'
import { longestLine } from '../cli-process'
import type { HookChannel } from './profile'

export const socketIn = (folder: string) => join(folder, 'hook')

/** For a hook that runs inside its agent. It sends lines of `ID JSON`, and gets `{id, answer}` or `{id, error}`. */
export const hookSocket: HookChannel = (folder, ask) =>
  listenPrivately(socketIn(folder), (peer) =>
    onLines(peer, longestLine, (line) => {
      const id = Number.parseInt(line)
      void ask(line.slice(line.indexOf(' ') + 1)).then((reply) =>
        peer.write(`${JSON.stringify({ id, ...reply })}\n`),
      )
    }),
  )
