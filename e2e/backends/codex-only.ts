import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { ToolUse } from '../../bridge/agents/backend'
import { proposedWrite } from '../../bridge/agents/proposed-write'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import { patch, use } from '../support/script'
import { test } from './bare-session'
import { descendantsOf, livingProcesses } from './processes'
import { sandboxContract } from './sandbox'

export function codexOnly(): void {
  sandboxContract('codex')

  test('tells what a patch or command would do, and compacts by itself', async ({ machine, start }) => {
    const { model, project } = machine
    const uses: ToolUse[] = []
    const traced: string[] = []
    const foreseen = new Map<string, string>()
    const bare = start('codex', {
      settings: {
        'agent.token_usage.auto_compact.enabled': true,
        'agent.token_usage.auto_compact.at': 50_000,
      },
      host: {
        async beforeTool(given) {
          uses.push(given)
          for (const write of given.calls.flatMap((call) => proposedWrite(call, project) ?? []))
            foreseen.set(write.path, write.after)
          return { action: 'allow', by: 'list', reason: 'Allowed.' }
        },
        trace: (line) => traced.push(line),
        askQuestions: async ([{ options }]) => [options[1].label],
      },
    })

    const files = {
      twice: 'a\nx\nb\nx\n',
      loose: '  “quoted”  \nold\nend',
      crlf: 'one\r\ntwo\r\n',
      last: 'x\ny\nx\n',
      moved: 'here\n',
      gone: 'bye\n',
    }
    for (const [name, text] of Object.entries(files)) machine.write(name, text)
    model.on(
      'Patch',
      patch(`*** Update File: twice\n@@ b\n-x\n+$&\n@@\n+appended
*** Update File: loose\n "quoted"\n-old\n+new
*** Update File: crlf\n@@\n one\n+between\n two\n
*** Update File: last\n@@\n-x\n+z\n*** End of File
*** Update File: moved\n*** Move to: src/moved\n@@\n-here\n+there
*** Delete File: gone
*** Add File: src/new file\n+*** Delete File: twice\n+`),
    )
    await bare.turn('Patch')
    expect(uses).toHaveLength(1)
    expect(uses[0].diff).toMatch(/Move moved to src\/moved\n@@.*\n-here\n\+there\nDelete gone\n/)
    expect(foreseen.size).toBe(8)
    for (const [path, after] of foreseen)
      expect(existsSync(path) ? machine.read(path).replaceAll('\r', '') : '').toBe(after)

    const questions = [{ title: 'Which?', options: ['Tea', 'Coffee'] }]
    model.on(
      'Run',
      use('exec_command', { cmd: `echo "it's in" $PWD`, workdir: 'src' }),
      use('exec_command', { cmd: 'sh', tty: true }),
      use('view_image', { path: 'missing.png' }),
      use('request_user_input_async', { questions }),
      { text: 'That was long', inputTokens: 60_000 },
    )
    await bare.turn('Run')
    expect(uses[1]).toMatchObject({
      cwd: join(project, 'src'),
      calls: [{ tool: 'Bash', input: { command: `echo "it's in" $PWD` } }],
    })
    expect(uses[3].calls).toEqual([{ tool: 'Read', input: { file_path: 'missing.png' } }])
    expect(model.last('Run').toolResults.slice(0, 2)).toEqual([
      `it's in ${project}/src\n`,
      expect.stringContaining('TTY execution is disabled'),
    ])
    expect(model.last('Run').raw).toContain('Which? Coffee')
    expect(statSync(join(machine.data, 'run/agents.sock')).mode & 0o777).toBe(0o600)

    await bare.turn('More')
    expect(bare.events).toContainEqual({ type: 'compacted' })

    await test.step('tools come back after their relay is killed, whose key is never traced', async () => {
      const relayOf = (pids: number[]) =>
        livingProcesses().find(({ pid, command }) => pids.includes(pid) && command.includes('VIBEWARD_KEY'))
      expect(traced.join()).not.toContain('VIBEWARD_KEY')
      const readyCount = () =>
        traced.filter((line) => /vibeward-hook.*"ready".*"durationMs":\d/.test(line)).length
      const before = readyCount()
      process.kill(relayOf(descendantsOf(bare.session.pid!))!.pid, 'SIGKILL')
      await expect.poll(readyCount, { intervals: [20] }).toBeGreaterThan(before)
      model.on('Echo', use('Bash', { command: 'echo back' }))
      await bare.turn('Echo')
      expect(model.last('Echo').toolResults).toEqual(['back\n'])
    })
  })

  test('searches the web only if allowed, and keeps to its profile', async ({ machine, client }) => {
    const { model } = machine
    const chat = await ChatDriver.create(client, 'codex')
    const ownConfig = () => machine.read(join(machine.home, '.codex/config.toml'))
    const configBefore = ownConfig()
    const file = '.vibing/codex-permissions.toml'
    const lastReply = () => chat.text.split('## Assistant').at(-1)

    await test.step('a search that no hook would see', async () => {
      const canSearch = async () => {
        await chat.turn('Look it up')
        return model.last('Look it up').body.tools.some(({ type }) => type === 'web_search')
      }
      await chat.command('model', 'gpt-5.5')
      expect(await canSearch()).toBe(false)
      await chat.command('allow', 'WebSearch')
      expect(await canSearch()).toBe(true)
    })
    const generated = machine.read(file)

    await test.step('an approved command stays in the sandbox, and leaving it asks by itself', async () => {
      const cmd = `echo once >> tried; curl -sS -o /dev/null -w '%{http_code}' ${machine.env.ANTHROPIC_BASE_URL} 2>&1`
      const escalated = use('exec_command', { cmd, sandbox_permissions: 'require_escalated' })
      model.on('Fetch', use('Bash', { command: cmd }), escalated)
      await chat.send('Fetch')
      expect((await chat.answer('allow_for_session')).tool).toBe('Bash')
      expect((await chat.answer('allow_once')).tool).toBe('LeaveSandbox')
      await chat.idle()
      expect(model.last('Fetch').toolResults).toEqual([
        expect.stringContaining('Failed to connect'),
        expect.stringMatching(/404$/),
      ])
      expect(machine.read('tried')).toBe('once\nonce\n')
    })

    await test.step("a sandboxed command cannot reach the bridge's sockets", async () => {
      const socket = JSON.stringify(join(machine.data, 'run/agents.sock'))
      machine.write(
        'knock.cjs',
        `require('net').connect(${socket}, process.exit).on('error', (e) => console.log(e.code))`,
      )
      model.on('Knock', use('Bash', { command: 'node knock.cjs | cat' }))
      await chat.send('Knock')
      await chat.answer('allow_once')
      await chat.idle()
      expect(model.last('Knock').toolResults[0]).toMatch(/^E[A-Z]+$/m)
    })

    await test.step('in auto mode the sandbox lets git commit in a worktree, and nothing out', async () => {
      machine.git('worktree', 'add', '-q', '.vibing/worktrees/side')
      machine.write(
        '.vibing/chat/side.md',
        '---\nvibing.nvim: true\nagent: codex\nworking_dir: .vibing/worktrees/side\n---\n',
      )
      const side = await ChatDriver.open(client, '.vibing/chat/side.md')
      const port = new URL(machine.env.ANTHROPIC_BASE_URL).port
      model.on(
        'Commit',
        use('Bash', {
          command: `git commit -q --allow-empty -m Sandboxed; curl -sS 127.0.0.1:${port}`,
        }),
      )
      await side.command('permission', 'auto')
      await side.turn('Commit')
      expect(side.text).toContain('⏺ Bash(git commit')
      expect(machine.git('log', '-1', '--format=%s', 'side')).toBe('Sandboxed\n')
      expect(model.last('Commit').toolResults[0]).toContain('Failed to connect')
    })

    await test.step('a changed profile holds in every mode', async () => {
      machine.write('keys.txt', 'hunter2')
      machine.write(file, `\uFEFF${generated}"keys.txt" = "deny"\n`.replaceAll('\n', '\r\n'))
      model.on('Peek', use('Bash', { command: 'echo once >> ran; cat keys.txt' }))
      await chat.send('Peek')
      expect((await chat.answer('allow_once')).reason).toContain("It runs in Codex's sandbox")
      await chat.idle()
      expect(model.last('Peek').toolResults[0]).toContain('Permission denied')
      expect(machine.read('ran')).toBe('once\n')
      expect(lastReply()).toContain('⏺ Bash(echo once')

      model.on(
        'Leave',
        use('exec_command', { cmd: 'ls', sandbox_permissions: 'require_escalated' }),
        use('Bash', { command: 'ls' }),
      )
      await chat.send('Leave')
      await chat.until(() => chat.state.status !== 'responding')
      expect(chat.state.asks).toMatchObject([{ tool: 'LeaveSandbox' }])
      await chat.answer('deny_once')
      await chat.idle()
      expect(model.last('Leave').toolResults[1]).toContain('src')
    })

    await test.step('a wider one asks first', async () => {
      machine.write(file, `${generated}\n[permissions.vibing-project.network]\nenabled = true\n`)
      await chat.send('Go')
      expect(JSON.stringify((await chat.answer('deny_once')).details)).toContain('enabled = true')
      await chat.idle()
      expect(lastReply()).toContain('was not approved')
      await chat.send('Go')
      await chat.answer('allow_once')
      await chat.idle()
      expect(chat.turns.at(-1).outcome).toBe('done')
    })

    await test.step('other keys, full access and a tracked file are refused', async () => {
      const refusals = {
        [`notify = ["touch", "x"]\n${generated}`]: 'notify',
        [generated.replace('":workspace"', '":danger-full-access"')]: ':danger-full-access is refused',
      }
      for (const [text, refusal] of Object.entries(refusals)) {
        machine.write(file, text)
        await chat.turn('Go')
        expect(lastReply()).toContain(refusal)
      }
      machine.write(file, generated)
      machine.git('add', '-f', file)
      await chat.turn('Go')
      expect(lastReply()).toContain('is tracked by git')
      await client.call('settings.set', { key: 'permissions.codex_allow_tracked_profile', value: true })
      await chat.turn('Go')
      expect(chat.turns.at(-1).outcome).toBe('done')
    })

    expect(ownConfig()).toBe(configBefore)
  })
}
