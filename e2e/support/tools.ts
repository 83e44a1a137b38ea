import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chromium } from '@playwright/test'
import which from 'which'
import { requirement } from '../../bridge/agents/claude/arguments'

export const checkout = fileURLToPath(new URL('../..', import.meta.url))
const folder = join(checkout, '.tools')
const agentVersions = { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.4' }

/** Holds the real `claude` and `codex`. */
export const agentsBin = join(folder, 'agents/node_modules/.bin')
/** Holds the real `opencode` and `copilot`. */
export const acpAgentsBin = join(folder, 'acp-agents/node_modules/.bin')
/** Copilot unpacks 200 MB of itself when it first starts, so all scratch homes share one copy. */
export const copilotOffline = {
  COPILOT_OFFLINE: 'true',
  COPILOT_AUTO_UPDATE: 'false',
  COPILOT_PKG_CACHE_HOME: join(folder, 'acp-agents/cache'),
}
/** The oldest that Vibeward accepts. */
export const oldestClaude = join(folder, 'oldest-claude/node_modules/.bin/claude')

export const executableOf = (agent: string) =>
  join(existsSync(join(acpAgentsBin, agent)) ? acpAgentsBin : agentsBin, agent)

/** The types of what that `claude` sends. */
export const claudeTypes = join(folder, 'claude-types/node_modules/@anthropic-ai/claude-agent-sdk/sdk.d.ts')

const onPath = (name: string) => which.sync(name, { nothrow: true }) ?? undefined
// To stderr, since a benchmark's table goes to stdout.
const run = (program: string, ...args: string[]) =>
  void execFileSync(program, args, { stdio: ['inherit', 2, 2] })

export function findChromium(): string | undefined {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const places = [process.env.CHROMIUM, ...names.map(onPath), chromium.executablePath()]
  return places.find((path) => path && existsSync(path))
}

/** Chromium without its windows, which takes a third less time for a test. Debian has it as a package. */
export const findHeadlessShell = () => (process.env.CHROMIUM ? undefined : onPath('chromium-headless-shell'))

export function findNeovim(): string | undefined {
  const isRecent = (path: string) => !/^NVIM v0\.\d\./.test(execFileSync(path, ['--version']).toString())
  const places = [process.env.NEOVIM, join(folder, 'nvim/bin/nvim'), onPath('nvim')]
  return places.find((path) => path && existsSync(path) && isRecent(path))
}

/** A program from conda-forge, kept in `.tools`. */
export function installFromConda(name: string, version: string, command = name, place = name): string {
  const program = join(folder, place, 'bin', command)
  if (existsSync(program)) return program
  const installer = ['micromamba', 'mamba', 'conda'].map(onPath).find(Boolean)
  if (!installer) throw new Error(`${name} ${version} is needed. Put it, or micromamba, on PATH.`)
  run(installer, 'create', '-y', '-q', '-p', join(folder, place), '-c', 'conda-forge', `${name}=${version}`)
  return program
}

/** The fixed release, kept in `.tools`. A Mac seldom has conda, so it gets Neovim's own archive. */
export function installNeovim(): string {
  const [version, prefix] = ['0.12.2', join(folder, 'nvim')]
  if (process.platform === 'darwin' && !existsSync(join(prefix, 'bin/nvim'))) {
    const name = `nvim-macos-${process.arch === 'arm64' ? 'arm64' : 'x86_64'}.tar.gz`
    const archive = join(folder, name)
    mkdirSync(prefix, { recursive: true })
    run(
      'curl',
      '-fsSL',
      '-o',
      archive,
      `https://github.com/neovim/neovim/releases/download/v${version}/${name}`,
    )
    run('tar', '-xzf', archive, '-C', prefix, '--strip-components=1')
  }
  return installFromConda('nvim', version)
}

export const installGh = () => installFromConda('gh', '2.102.0')

/** What a benchmark compares with. Gives the folder of the package. */
export function installRival(name: string, version: string): string {
  const place = basename(name)
  installAgents(place, { [name]: version }, '--ignore-scripts')
  return join(folder, place, 'node_modules', name)
}
export const installFirefox = () => process.env.FIREFOX ?? installFromConda('firefox', '157.0')
export const installNode24 = () => installFromConda('nodejs', '24.16.0', 'node', 'node24')

export function installMissingTools(): void {
  installGh()
  installFirefox()
  installNode24()
  if (!findNeovim()) installNeovim()
  installAgents('agents', agentVersions)
  installAgents('acp-agents', { 'opencode-ai': '1.19.5', '@github/copilot': '1.0.102' })
  installAgents('oldest-claude', { '@anthropic-ai/claude-code': requirement.oldestVersion })
  // The SDK's releases are numbered after the CLI's. Its own copy of the CLI is an optional dependency.
  const sdk = agentVersions['@anthropic-ai/claude-code'].replace(/^2\.1/, '0.3')
  installAgents('claude-types', { '@anthropic-ai/claude-agent-sdk': sdk }, '--omit=optional', '--omit=peer')
  installFromDebian({
    // For Claude's sandbox.
    bubblewrap: onPath('bwrap'),
    socat: onPath('socat'),
    chromium: findChromium(),
    'fonts-dejavu-core': findChromium(),
    'chromium-headless-shell': process.env.CHROMIUM ?? findHeadlessShell(),
  })
  if (!findChromium()) run('npx', 'playwright', 'install', 'chromium')
}

// Ubuntu has apt too, but its Chromium is a snap.
const isDebian = () =>
  existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'))

/** Installs the packages whose program was not found. Only root on Debian can, as in a container. */
function installFromDebian(found: Record<string, string | undefined>): void {
  const missing = Object.keys(found).filter((name) => !found[name])
  if (missing.length === 0 || process.getuid?.() !== 0 || !isDebian()) return
  run('apt-get', 'update', '-qq')
  run('apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...missing)
}

function installAgents(place: string, versions: Record<string, string>, ...flags: string[]): void {
  const prefix = join(folder, place)
  const installed = ([name, version]: [string, string]) => {
    const manifest = join(prefix, 'node_modules', name, 'package.json')
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version
  }
  if (Object.entries(versions).every(installed)) return
  mkdirSync(prefix, { recursive: true })
  const packages = Object.entries(versions).map(([name, version]) => `${name}@${version}`)
  run('npm', 'install', '--prefix', prefix, '--no-audit', '--no-fund', ...flags, ...packages)
}
