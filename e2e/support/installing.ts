import { execFile, execFileSync } from 'node:child_process'
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import type { Machine } from './machine'
import { checkout } from './tools'

/** The README's shell blocks, as lines without their comments. */
export function readmeCommands(): string[][] {
  const blocks = readFileSync(join(checkout, 'README.md'), 'utf8').matchAll(/```sh\n(.*?)\n```/gs)
  return [...blocks].map(([, block]) => block.split('\n').map((line) => line.replace(/ +#.*/, '')))
}

/** A git repository of the checkout's source as it is now, committed or not. */
export function publishSource(machine: Machine): string {
  const repository = join(machine.root, 'published')
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: checkout,
  })
  for (const file of listed.toString().split('\0')) {
    if (file === '' || !existsSync(join(checkout, file))) continue
    mkdirSync(dirname(join(repository, file)), { recursive: true })
    copyFileSync(join(checkout, file), join(repository, file))
  }
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Release'],
  ])
    machine.git('-C', repository, ...args)
  return repository
}

/** Gives the machine npm, with the developer's cache and way to the registry and nothing else of theirs. */
export function provideNpm(machine: Machine): void {
  symlinkSync(which.sync('npm'), join(machine.root, 'bin/npm'))
  const setting = (name: string) => execFileSync('npm', ['config', 'get', name]).toString().trim()
  for (const name of ['cache', 'registry', 'userconfig']) machine.env[`npm_config_${name}`] = setting(name)
  machine.env.npm_config_prefer_offline = 'true'
  machine.env.npm_config_update_notifier = 'false'
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (/^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i.test(name)) machine.env[name] = value
  }
}

export async function npm(machine: Machine, cwd: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)('npm', args, { cwd, env: machine.env })).stdout
}

/** Stands in for the desktop's "open this address". Gives the file that the address is written to. */
export function catchBrowserLaunch(machine: Machine): string {
  const opened = join(machine.root, 'opened')
  machine.write(opened, '')
  for (const name of ['xdg-open', 'osascript']) {
    machine.write(
      join(machine.root, 'bin', name),
      `#!/bin/sh\nprintf %s "\${1:-$(cut -d'"' -f2)}" > ${opened}\n`,
    )
    chmodSync(join(machine.root, 'bin', name), 0o755)
  }
  return opened
}
