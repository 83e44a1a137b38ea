import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'

async function doctor(machine: Machine) {
  const { stdout, code } = await machine.vibeward('doctor', '--json')
  const lines = JSON.parse(stdout).map(({ subject, level, text }: any) => [subject, `${level}: ${text}`])
  return { code, ...Object.fromEntries(lines) }
}

test('doctor names what is wrong and how to mend it', async ({ machine }) => {
  expect(await doctor(machine)).toMatchObject({
    code: 0,
    Node: expect.stringContaining(
      process.versions.node.startsWith('20.')
        ? 'It has had no security fixes since 2026-04-30'
        : `ok: ${process.versions.node}`,
    ),
    git: expect.stringMatching(/^(ok|warn): .*git/),
    'Claude Code': expect.stringMatching(/^ok: 2\..*logged in/),
    Codex: expect.stringMatching(/^ok: 0\..*logged in/),
    Port: `ok: ${machine.env.VIBEWARD_PORT} is free`,
    'Data folder': `ok: ${machine.data} (projects: 0, paired browsers: 0)`,
  })
  await machine.startBridge()
  expect((await doctor(machine)).Port).toContain(`ok: Vibeward is running at ${machine.origin}`)
  await machine.stopBridge()

  delete machine.env.ANTHROPIC_API_KEY
  machine.write(
    join(machine.home, '.codex/config.toml'),
    machine
      .read(join(machine.home, '.codex/config.toml'))
      .replace(/^env_key.*/m, 'requires_openai_auth = true'),
  )
  machine.write(join(machine.data, 'projects.json'), '{')
  machine.write(join(machine.root, 'bin/nvim'), '#!/bin/sh\necho NVIM v0.9.5\n')
  chmodSync(join(machine.root, 'bin/nvim'), 0o755)
  const other = createServer().listen(Number(machine.env.VIBEWARD_PORT), '127.0.0.1')
  await once(other, 'listening')
  const found = await doctor(machine)
  other.close()
  expect(found).toMatchObject({
    code: 1,
    'Claude Code': expect.stringMatching(/^error: .*not logged in.*claude auth login/),
    Codex: expect.stringMatching(/^warn: .*not logged in.*codex login/),
    Neovim: expect.stringMatching(/^warn: .*0\.9\.5, and 0\.10\.0 is needed/),
    Port: expect.stringContaining(`(process ${process.pid})`),
    'Data folder': expect.stringMatching(/^error: .*projects\.json is damaged/),
  })
})

test('colour needs a terminal and no NO_COLOR, and exit codes tell no from failure', async ({ machine }) => {
  machine.env.PATH = `${join(machine.root, 'bin')}:/usr/bin:/bin`
  const inTerminal = (more: object) =>
    execFileSync('script', ['-qc', `node ${machine.cli} doctor; true`, '/dev/null'], {
      env: { ...machine.env, TERM: 'xterm-256color', ...more },
      encoding: 'utf8',
    })
  expect(inTerminal({})).toContain('\u001B[32mok')
  expect(inTerminal({ NO_COLOR: '1' })).toMatch(/^ok {4}Node/)
  const piped = await machine.vibeward('doctor')
  expect(piped.stdout).toMatch(/^error Claude Code +Claude Code was not found on PATH\. Install it/m)

  // Permissions take `vibeward help` as harmless, so it must not open this folder and print a pairing link.
  machine.write('help/index.md', '')
  const outcomes = [
    ['--help'],
    ['help'],
    ['help', 'check'],
    ['status'],
    ['status', '--jsno'],
    ['stauts'],
  ].map((args) => machine.vibeward(...args))
  expect(await Promise.all(outcomes)).toMatchObject([
    { code: 0, stdout: expect.stringContaining('Exit codes') },
    { code: 0, stdout: expect.stringContaining('Exit codes') },
    { code: 0, stdout: expect.stringContaining('--since') },
    { code: 1 },
    { code: 2, stderr: expect.stringContaining('Did you mean --json?') },
    { code: 2, stderr: expect.stringContaining('no command or folder named stauts') },
  ])
})

test("as a service it logs no link, and agents get the login shell's environment", async ({ machine }) => {
  const { HOME, SHELL, VIBEWARD_HOME, VIBEWARD_PORT, ...ofLogin } = machine.env
  const exports = Object.entries(ofLogin).map(([name, value]) => `export ${name}='${value}'\n`)
  machine.write(join(HOME, '.profile'), exports.join(''))
  await machine.vibeward('trust')
  const env = { HOME, SHELL, VIBEWARD_HOME, VIBEWARD_PORT, PATH: '/usr/bin:/bin' }
  machine.bridge = spawn(process.execPath, [machine.cli, 'serve'], { cwd: HOME, env })
  const [printed] = await once(machine.bridge.stdout!, 'data')
  expect(String(printed)).toBe(`Vibeward is running at ${machine.origin}\n`)

  // Paired from outside the project, which so gets no terminal's variables.
  const paired = execFileSync(process.execPath, [machine.cli, '--no-open'], { cwd: HOME, env })
  const client = await AppClient.pair(/http:\S+/.exec(String(paired))![0])
  machine.model.on('Hello', 'Served.')
  client.projectId = JSON.parse((await machine.vibeward('status', '--json')).stdout).projects[0].id
  const chat = await ChatDriver.create(client)
  await chat.turn('Hello')
  expect(chat.text).toContain('Served.')
  client.socket.terminate()
})
