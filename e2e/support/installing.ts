import { execFile, execFileSync } from 'node:child_process'
import { chmodSync, copyFileSync, cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import type { Machine } from './machine'
import { checkout } from './tools'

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

/** What `npm pack` makes of the checkout's build. It packs a copy, since npm 10 would rebuild under other tests. */
export async function packTarball(machine: Machine): Promise<string> {
  const source = publishSource(machine)
  cpSync(join(checkout, 'dist'), join(source, 'dist'), { recursive: true })
  const args = ['pack', '--ignore-scripts', '--silent']
  const { stdout } = await promisify(execFile)('npm', args, { cwd: source, env: machine.env })
  return join(source, stdout.trim().split('\n').at(-1)!)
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
