import { spawn, type ChildProcess } from 'node:child_process'
import open from 'open'

/**
 * In the default browser. Every user of a Mac can read the arguments of `open`, and the bridge cannot tell there
 * whose browser pairs, so the link goes through a pipe.
 */
export async function openLink(link: string, platform = process.platform): Promise<ChildProcess> {
  if (platform !== 'darwin') return open(link)
  const script = spawn('osascript', { stdio: ['pipe', 'ignore', 'ignore'] })
  script.stdin.on('error', () => {}).end(`open location "${link.replace(/["\\]/g, encodeURIComponent)}"\n`)
  return script
}
