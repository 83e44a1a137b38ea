import { readdir, readFile, readlink } from 'node:fs/promises'
import { outputOf } from '../base/output-of'
import { tcpSockets } from './tcp-table'

/** Rethrows a failure to listen, naming the program in the way if there is one. */
export async function explainTakenPort(port: number, error: unknown): Promise<never> {
  if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error
  throw new Error(
    `Port ${port} is taken by ${await describePortHolder(port)}. Stop that program and start again. ` +
      'You can choose another port with --port, but browsers then pair and fill their storage anew.',
  )
}

/** Asks the system, not the port, so that nothing is sent to an unknown program. */
async function describePortHolder(port: number): Promise<string> {
  const holder = await (process.platform === 'linux' ? fromProc(port) : fromLsof(port)).catch(() => undefined)
  return holder ? `${holder.name} (process ${holder.pid})` : 'a program that this user cannot see'
}

async function fromProc(port: number) {
  const inode = tcpSockets().find(({ localPort, isListening }) => localPort === port && isListening)?.inode
  for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => [])
    const targets = await Promise.all(
      descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')),
    )
    if (targets.includes(`socket:[${inode}]`)) {
      return { pid, name: (await readFile(`/proc/${pid}/comm`, 'utf8')).trim() }
    }
  }
  return undefined
}

async function fromLsof(port: number) {
  const stdout = await outputOf('lsof', ['-nP', `-iTCP:${port}`, '-sTCP:LISTEN', '-Fpc'], {})
  return { pid: /^p(.*)$/m.exec(stdout)?.[1], name: /^c(.*)$/m.exec(stdout)?.[1] }
}
