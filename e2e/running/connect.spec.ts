import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, lstatSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { installAcpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { newNode, putRecords } from '../support/map-records'
import { use } from '../support/script'

const rule = newNode({ name: 'Zebra crossings', content: 'Stripes are white.' })
const search = use('mcp__vibeward__vibeless_search_specs', { query: 'stripes' })

const agents = {
  claude: {
    own: '.claude.json',
    shared: '.mcp.json',
    args: ['--allowedTools=mcp__vibeward', '-p'],
  },
  codex: { own: '.codex/config.toml', shared: '.codex/config.toml', args: ['exec'] },
}

for (const [agent, { own, shared, args }] of Object.entries(agents)) {
  test(`plain ${agent} reads the map once connected, from the person's config or the project's`, async ({
    machine,
    client,
  }) => {
    async function ask(prompt: string): Promise<string> {
      machine.model.on(prompt, search, 'Done.')
      const cli = spawn(agent, [...args, prompt], {
        cwd: join(machine.project, 'src'),
        env: machine.env,
        stdio: ['ignore', 'ignore', 'pipe'],
      })
      const [errors, [code]] = await Promise.all([text(cli.stderr), once(cli, 'close')])
      expect(code, errors).toBe(0)
      return machine.model.last(prompt).toolResults.join()
    }
    const file = join(machine.home, own)
    await putRecords(client, [rule])
    if (agent === 'claude') machine.write(file, '{\n\t"theme": "dark"\n}\n')
    else
      machine.write(
        file,
        `# Mine\n${machine.read(file)}\n[projects."${machine.project}"]\ntrust_level = "trusted"\n`,
      )
    const before = `\uFEFF${machine.read(file).replaceAll('\n', '\r\n')}`
    machine.write(file, before)

    expect(await machine.vibeward('connect', agent)).toMatchObject({
      code: 2,
      stdout: expect.stringContaining(`Change ${file}:\n+ `),
      stderr: expect.stringContaining('no terminal to confirm on. Add --yes'),
    })
    expect(machine.read(file)).toBe(before)
    await machine.vibeward('connect', agent, '--yes')
    await machine.vibeward('connect', agent, '--yes', '--remove')
    expect(machine.read(file)).toBe(before)
    await machine.vibeward('connect', agent, '--yes')
    expect(await machine.vibeward('connect', agent)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('already connected'),
    })

    // Vibeward's own chats have a server of the same name.
    machine.model.on('In a chat', search, 'Done.')
    await (await ChatDriver.create(client, agent)).turn('In a chat')
    expect(machine.model.last('In a chat').toolResults.join()).toContain('Zebra crossings')

    await machine.stopBridge()
    expect(await ask('Own config')).toContain('Zebra crossings')
    expect(machine.model.requests.find(({ prompt }) => prompt.includes('Own config'))?.raw).toContain(
      'vibeless_declare_intent',
    )
    await machine.vibeward('connect', agent, '--yes', '--remove')
    expect(await ask('Removed')).not.toContain('Zebra crossings')

    expect((await machine.vibeward('connect', agent, '--yes', '--project')).stdout).toContain(
      'not on your PATH',
    )
    expect(machine.read(shared)).not.toContain('/')
    machine.write(join(machine.root, 'bin/vibeward'), `#!/bin/sh\nexec node '${machine.cli}' "$@"\n`)
    chmodSync(join(machine.root, 'bin/vibeward'), 0o755)
    expect(await ask('Shared config')).toContain('Zebra crossings')
    await machine.vibeward('connect', agent, '--yes', '--project', '--remove')
    expect(machine.git('status', '--porcelain')).toBe('')
  })
}

/** Runs `vibeward connect cursor` on a terminal, and answers its question. */
async function answering(machine: Machine, answer: string, meanwhile = () => {}): Promise<number> {
  const command = ['node', machine.cli, 'connect', 'cursor']
  const args =
    process.platform === 'darwin'
      ? ['-q', '/dev/null', ...command]
      : ['-qec', command.map((word) => `'${word}'`).join(' '), '/dev/null']
  const terminal = spawn('script', args, { cwd: machine.project, env: machine.env })
  let shown = ''
  terminal.stdout.on('data', (chunk) => (shown += chunk))
  await expect.poll(() => shown).toContain('Make this change?')
  expect(shown).not.toContain('secret')
  meanwhile()
  terminal.stdin.write(answer)
  return (await once(terminal, 'close'))[0]
}

test('connect asks on a terminal, keeps links and modes, and leaves broken config alone', async ({
  machine,
  client,
}) => {
  const [file, dotfile] = [join(machine.home, '.cursor/mcp.json'), join(machine.home, 'dotfiles/mcp.json')]
  const config = (key: string) =>
    `{\n  "mcpServers": {\n    "other": { "env": { "KEY": "${key}" } }\n  }\n}\n`
  await putRecords(client, [rule])
  machine.write(dotfile, config('secret'))
  machine.write(join(machine.home, '.cursor/argv.json'), '')
  chmodSync(dotfile, 0o640)
  symlinkSync(dotfile, file)

  for (const answer of ['\r', '\x04']) expect(await answering(machine, answer)).toBe(1)
  expect(machine.read(file)).toBe(config('secret'))
  expect(await answering(machine, 'y\r', () => machine.write(dotfile, config('newer')))).toBe(0)
  expect([lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640])
  const { other, vibeward } = JSON.parse(machine.read(file)).mcpServers
  expect(other.env.KEY).toBe('newer')

  // As Cursor starts it: from the home folder, with the variable filled in.
  const args = vibeward.args.map((arg: string) => arg.replace('${workspaceFolder}', machine.project))
  const mcp = new Client({ name: 'editor', version: '1' })
  await mcp.connect(
    new StdioClientTransport({
      ...vibeward,
      args,
      cwd: machine.home,
      env: { HOME: machine.home, ...vibeward.env },
    }),
  )
  expect(
    JSON.stringify(await mcp.callTool({ name: 'vibeless_search_specs', arguments: { query: 'stripes' } })),
  ).toContain('Zebra crossings')
  await mcp.close()

  const refusal = async (...words: string[]) => {
    const { code, stderr } = await machine.vibeward('connect', ...words, '--yes')
    expect(code).toBe(2)
    return stderr
  }
  machine.write(dotfile, '{ "mcpServers": {')
  expect(await refusal('cursor')).toContain(
    `${file} was left as it is. It is not valid JSON: close brace expected at line 1`,
  )
  expect(machine.read(file)).toBe('{ "mcpServers": {')
  symlinkSync(join(machine.home, '.cursor'), join(machine.project, '.codex'))
  expect(await refusal('codex', '--project')).toContain('lies outside the project')
  expect(existsSync(join(machine.home, '.cursor/config.toml'))).toBe(false)
  expect(await refusal('vim')).toContain('Choose from: claude, codex, opencode, copilot, gemini, cursor')
})

for (const [agent, args] of Object.entries({ opencode: ['run'], copilot: ['--allow-tool=vibeward', '-p'] })) {
  test(`plain ${agent} reads the map once connected`, async ({ machine, client }) => {
    installAcpAgents(machine)
    await putRecords(client, [rule])
    expect((await machine.vibeward('connect', agent, '--yes')).stdout).toContain('is connected')
    machine.model.on('Look', search, 'Done.')
    await once(
      spawn(agent, [...args, 'Look'], { cwd: machine.project, env: machine.env, stdio: 'ignore' }),
      'close',
    )
    expect(machine.model.last('Look').toolResults.join()).toContain('Zebra crossings')
  })
}

test("Gemini CLI's settings get the server, and are as before without it", async ({ machine }) => {
  const before = '{\n  // Mine\n  "ui": { "theme": "dark" }\n}\n'
  machine.write('.gemini/settings.json', before)
  await machine.vibeward('connect', 'gemini', '--project', '--yes')
  expect(machine.read('.gemini/settings.json').replace(/\s/g, '')).toContain(
    '"mcpServers":{"vibeward":{"command":"vibeward","args":["mcp"]}}',
  )
  await machine.vibeward('connect', 'gemini', '--project', '--remove', '--yes')
  expect(machine.read('.gemini/settings.json')).toBe(before)
})
