import { execFileSync, spawn, type ChildProcess } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { acpEnvironment } from './acp-agents'
import { codexConfig } from './openai-api'
import { ScriptedModel } from './scripted-model'
import { agentsBin, checkout } from './tools'

/** A person's computer in a scratch folder: a home, a git project, the agent CLIs, and nothing inherited. */
export class Machine {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'vibeward-')))
  readonly home = join(this.root, 'home')
  readonly data = join(this.root, 'data')
  readonly project = join(this.root, 'shop')
  readonly model = new ScriptedModel()
  cli = join(checkout, 'dist/bridge/cli.js')
  env: Record<string, string> = {}
  origin = ''
  bridge: ChildProcess | undefined
  bridgeOutput = ''

  static async create(): Promise<Machine> {
    const machine = new Machine()
    const port = await freePort()
    const bin = join(machine.root, 'bin')
    for (const folder of [machine.home, bin]) mkdirSync(folder)
    // Node alone, not its folder, which may hold the developer's own agent CLIs.
    symlinkSync(process.execPath, join(bin, 'node'))
    machine.origin = `http://127.0.0.1:${port}`
    machine.env = {
      PATH: `${agentsBin}:${bin}:/usr/bin:/bin`,
      HOME: machine.home,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      VIBEWARD_HOME: machine.data,
      VIBEWARD_PORT: String(port),
      ANTHROPIC_BASE_URL: await machine.model.listen(),
      ANTHROPIC_API_KEY: 'dummy',
      SCRIPTED_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    }
    Object.assign(machine.env, acpEnvironment(machine.env.ANTHROPIC_BASE_URL))
    writeFileSync(join(machine.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n')
    machine.write(join(machine.home, '.codex/config.toml'), codexConfig(machine.env.ANTHROPIC_BASE_URL))
    machine.write('src/greet.js', "export const greet = (name) => 'Helo, ' + name\n")
    machine.git('init', '-q', '-b', 'main')
    machine.commit('Start')
    return machine
  }

  write(path: string, content: string | Uint8Array): void {
    const file = path.startsWith('/') ? path : join(this.project, path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
  }

  read(path: string): string {
    return readFileSync(path.startsWith('/') ? path : join(this.project, path), 'utf8')
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.project, env: this.env, encoding: 'utf8' })
  }

  commit(subject: string): void {
    this.git('add', '-A')
    this.git('commit', '-qm', subject)
  }

  /** Runs a `vibeward` command in the project, to its end. */
  async vibeward(...args: string[]) {
    const child = spawn(process.execPath, [this.cli, ...args], { cwd: this.project, env: this.env })
    child.stdin.end()
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    return { stdout, stderr, code }
  }

  /** Starts the bridge and gives its pairing link. With `null`, it opens no project. */
  startBridge(project: string | null = this.project): Promise<string> {
    const args = [this.cli, ...(project ? [project] : []), '--no-open']
    return this.adoptBridge(spawn(process.execPath, args, { cwd: this.home, env: this.env }))
  }

  adoptBridge(bridge: ChildProcess): Promise<string> {
    this.bridge = bridge
    const from = this.bridgeOutput.length
    return new Promise((resolve, reject) => {
      const onData = (chunk: Buffer) => {
        this.bridgeOutput += chunk.toString()
        const link = /(http:\S+#pair=\S+)\n/.exec(this.bridgeOutput.slice(from))?.[1]
        if (link) resolve(link)
      }
      bridge.stdout?.on('data', onData)
      bridge.stderr?.on('data', onData)
      bridge.once('close', () => reject(new Error(`The bridge ended:\n${this.bridgeOutput.slice(from)}`)))
    })
  }

  /** A fresh pairing link from the running bridge. */
  async pairingLink(): Promise<string> {
    const { stdout, stderr } = await this.vibeward('--no-open')
    const link = /http:\S+/.exec(stdout)?.[0]
    if (!link) throw new Error(stderr)
    return link
  }

  async stopBridge(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<void> {
    const { bridge } = this
    if (!bridge || bridge.exitCode !== null || bridge.signalCode !== null) return
    bridge.kill(signal)
    await once(bridge, 'exit')
  }

  async dispose(): Promise<void> {
    // A bridge that Neovim or npm started is not our own child.
    if (this.bridge?.spawnfile === process.execPath && !this.bridge.killed) await this.stopBridge()
    else await this.vibeward('stop').catch(() => {})
    this.model.close()
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 })
  }
}

export async function freePort(): Promise<number> {
  // Above the ports that browsers refuse, and below those that systems hand out. Each worker has a thousand of its own,
  // so that nothing takes the port while the bridge restarts.
  const first = 11_000 + 1000 * (Number(process.env.TEST_PARALLEL_INDEX ?? 0) % 20)
  const server = createServer().listen(first + randomInt(1000), '127.0.0.1')
  try {
    await once(server, 'listening')
  } catch {
    return freePort()
  }
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}
