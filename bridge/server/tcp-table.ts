import type { Socket } from 'node:net'
import { textIfAny } from '../base/files'

interface TcpSocket {
  localPort: number
  remotePort: number
  isListening: boolean
  uid: number
  inode: string
}

/** This machine's TCP sockets, as Linux lists them. Empty on other systems. */
export function tcpSockets(): TcpSocket[] {
  const portOf = (address = '') => Number.parseInt(address.slice(-4), 16)
  return ['tcp', 'tcp6'].flatMap(rowsOf).map(([, local, remote, state, , , , uid, , inode = '']) => ({
    localPort: portOf(local),
    remotePort: portOf(remote),
    isListening: state === '0A',
    uid: Number(uid),
    inode,
  }))
}

function rowsOf(table: string): string[][] {
  const [, ...rows] = textIfAny(`/proc/net/${table}`)?.trim().split('\n') ?? []
  return rows.map((row) => row.trim().split(/\s+/))
}

/** Whether the far end of a loopback connection is known to be another user's. Root can do anything anyway. */
export function isOtherUsers({ localPort, remotePort }: Socket): boolean {
  return tcpSockets().some(
    (end) =>
      end.localPort === remotePort &&
      end.remotePort === localPort &&
      end.uid !== 0 &&
      end.uid !== process.getuid?.(),
  )
}
