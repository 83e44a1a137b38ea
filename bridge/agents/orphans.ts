import { execFile, spawn } from 'node:child_process'

// Both CLIs run commands in process groups of their own, and end those when they are asked to end.
// These two cover the cases in which nobody is left to ask, or to be asked.

/** A shell that ends a CLI if the bridge dies, which closes the shell's input. Returns how to call it off. */
export function endWithBridge(pid: number, graceMs: number, mark = ''): () => void {
  // With a mark, also the commands of a CLI that leaves them running.
  const sweep =
    'ps axeww -o pid=,command= | while read -r id rest; do case "$rest" in *" VIBEWARD_AGENT=$2"*) kill -KILL "$id";; esac; done'
  const script = `read -r _; kill -TERM "$0" && sleep "$1"; kill -KILL "-$0"; [ -z "$2" ] || ${sweep}`
  const watcher = spawn('/bin/sh', ['-c', script, String(pid), String(graceMs / 1000), mark], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  watcher.on('error', () => {})
  return () => watcher.kill('SIGKILL')
}

/** Ends what a dead CLI had started, known by a variable that only it was given. */
export function endProcessesWith(variable: string): void {
  execFile('ps', ['axeww', '-o', 'pid=,command='], { maxBuffer: 2 ** 28 }, (_, listing) => {
    for (const line of listing.split('\n').filter((each) => each.includes(` ${variable}`))) {
      try {
        process.kill(Number.parseInt(line), 'SIGKILL')
      } catch {
        // It has ended by itself.
      }
    }
  })
}
