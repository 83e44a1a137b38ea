import { createHash } from 'node:crypto'
import { lstatSync, mkdirSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import envPaths from 'env-paths'

export interface DataFolder {
  path: string
  /** The private folder that holds the sockets. */
  sockets: string
  localSocket: string
  neovimSocket: string
  agentSocket: string
}

// macOS cuts a socket's path at 104 bytes, Linux at 108; this leaves room for the file name.
const longestSocketFolder = 80

/** Where the data folder is, or would be. Unlike `openDataFolder`, this creates nothing. */
export const dataFolderPath = () => process.env.VIBEWARD_HOME || envPaths('vibeward', { suffix: '' }).data

export function openDataFolder(wanted = dataFolderPath()): DataFolder {
  if (process.platform === 'win32') {
    throw new Error(
      "Vibeward does not run on Windows itself, where it could neither check an agent's commands and paths nor keep its sockets private. " +
        'Install it inside WSL 2 ("wsl --install"), and open its link in your Windows browser.',
    )
  }
  mkdirSync(resolve(wanted), { recursive: true, mode: 0o700 })
  const path = realpathSync(wanted)
  const digest = createHash('sha256').update(path).digest('hex').slice(0, 16)
  const inside = join(path, 'run')
  const fits = Buffer.byteLength(inside) <= longestSocketFolder
  const sockets = fits ? inside : `/tmp/vibeward-${digest}`
  makePrivateFolder(sockets)
  const socket = (name: string) => join(sockets, `${name}.sock`)
  return {
    path,
    sockets,
    localSocket: socket('bridge'),
    neovimSocket: socket('neovim'),
    agentSocket: socket('agents'),
  }
}

function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 })
  const stats = lstatSync(path)
  const refuse = (fault: string) => {
    throw new Error(`${path} ${fault}, so others could reach the bridge. Remove it and start again.`)
  }
  if (stats.isSymbolicLink()) refuse('is a symbolic link')
  if (stats.uid !== process.getuid?.()) refuse('belongs to another user')
  if (stats.mode & 0o077) refuse('is open to other users')
}
