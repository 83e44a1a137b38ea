import { randomInt } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { acpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { gate, say, use, type Step } from '../support/script'
import { executableOf } from '../support/tools'
import { test } from './bare-session'
import { descendantsOf, expectGone, livingProcesses, program } from './processes'

/** Has the agent start a command whose child runs on, and gives that child. */
async function runLongCommand(
  machine: Machine,
  chat: ChatDriver,
  input = {},
  ...then: Step[]
): Promise<number> {
  // Found by its argument, since a sandbox numbers its processes anew.
  const sleep = `sleep 60.${randomInt(1e9)}`
  const child = () => livingProcesses().find(({ command }) => command === sleep)
  machine.model.on('Build', use('Bash', { command: `echo Starting; ${sleep} & wait`, ...input }), ...then)
  await chat.send('Build')
  await expect.poll(child, { intervals: [50] }).toBeDefined()
  return child()!.pid
}

export function faultContract(agent: string): void {
  const isAcp = acpAgents.includes(agent)
  test('stops, and leaves no process behind', async ({ machine, client }) => {
    const { model } = machine
    let chat = await ChatDriver.create(client, agent)
    await chat.command('allow', 'Bash')
    const lastOutcome = () => chat.turns.at(-1).outcome
    const cliPid = async () =>
      Number(/process (\d+)/.exec((await machine.vibeward('status')).stdout.split(agent)[1])?.[1])

    await test.step('a stop right after send, cold and warm', async () => {
      model.on('Ramble', say('Well', gate().wait))
      model.on('Hello', 'ok')
      for (const prompt of ['Hello', 'Hello again']) {
        await Promise.all([chat.send('Ramble'), chat.call('stop')])
        await chat.idle()
        expect(lastOutcome()).toBe('stopped')
        await chat.turn(prompt)
        expect([lastOutcome(), chat.text]).toEqual([
          'done',
          expect.stringMatching(`${prompt}\n\n## Assistant.*\n+ok\n`),
        ])
      }
    })

    await test.step("a stop keeps the reply so far and the process, and ends a command's children", async () => {
      const pid = await cliPid()
      await chat.send('Ramble')
      await chat.until(() => chat.turns.length === 4 && /Well\n+## User <!-- unsent/.test(chat.text))
      await chat.call('stop')
      await chat.idle()
      const child = await runLongCommand(machine, chat)
      await chat.call('stop')
      await expectGone([child])
      expect(chat.text).toMatch(/Well\n\n> Stopped\.[^]*Build[^]*> Stopped\./)
      expect(await cliPid()).toBe(pid)
    })

    await test.step('a stop between turns ends background commands and subagents', async () => {
      // These agents leave nothing running when their turn ends.
      if (isAcp) return
      const held = gate()
      const subagent = use('Agent', { description: 'Wait', prompt: 'Hold on' })
      model.on('Hold on', say(held.wait, 'Done'))
      const child = await runLongCommand(machine, chat, { run_in_background: true }, subagent)
      await Promise.all([chat.idle(), held.reached])
      expect(lastOutcome()).toBe('done')
      await chat.call('stop')
      await expectGone([child])
      await expect.poll(async () => (await machine.vibeward('status')).stdout).toContain(', idle)')
      expect(
        chat.text
          .split('Build')
          .at(-1)
          ?.match(/## Assistant/g),
      ).toHaveLength(1)
    })

    await test.step('the CLI is killed', async () => {
      await runLongCommand(machine, chat)
      const pid = await cliPid()
      const started = descendantsOf(pid)
      process.kill(pid, 'SIGKILL')
      await chat.idle()
      expect(chat.text).toMatch(/\*\*Error:\*\* .* ended unexpectedly \(signal SIGKILL/)
      await expectGone(started)
    })

    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await test.step(`the bridge gets ${signal}`, async () => {
        const child = await runLongCommand(machine, chat)
        expect(model.last('Build').raw).toContain('Hello again')
        const started = descendantsOf(machine.bridge!.pid!)
        expect(started).toContain(child)
        await machine.stopBridge(signal)
        await expectGone(started)
        await machine.startBridge()
        await client.reconnect()
        chat = await ChatDriver.open(client, chat.id)
        await chat.idle()
      })
    }

    await test.step("the other agent does not know this one's session, and gets the transcript", async () => {
      await chat.command('agent', agent === 'claude' ? 'codex' : 'claude')
      await chat.turn('Carry on')
      expect(chat.text).toContain('takes over from here')
      expect([lastOutcome(), model.last('Carry on').raw]).toEqual([
        'done',
        expect.stringContaining('Hello again'),
      ])
    })
  })

  test('names what keeps it from starting, ignores the unknown, and fails closed', async ({
    machine,
    start,
  }) => {
    const old = program(
      machine,
      `[ "$1" = --version ] && echo '${agent} 0.20.1' && exit; echo 'unknown option' >&2; exit 1`,
    )
    const { error } = await start(agent, { launch: { executable: old } }).turn('Hello')
    expect(error).toMatch(
      /0\.20\.1 is too old: Vibeward needs [\d.]+ or newer\. Update it \(\w+ up(date|grade)\)/,
    )

    expect(await start(agent, { resume: { sessionId: 'not-an-id' } }).turn('Hello')).toMatchObject({
      sessionLost: true,
    })

    const strays = [
      'Not JSON',
      '[1]',
      '{"type":"novelty","method":"thread/novelty","params":{}}',
      '{"type":"assistant","method":"item/started","params":{"threadId":"t","item":{"type":"novelty","id":"i"}}}',
      '{"type":"result","method":"turn/completed","params":null}',
    ]
    const echoes = strays.map((line) => `echo '${line}'`).join('; ')
    const noisy = program(
      machine,
      `${executableOf(agent)} "$@" | while IFS= read -r line; do ${echoes}; printf '%s\\n' "$line"; done`,
    )
    const failing = () => Promise.reject(new Error('The check broke.'))
    const bare = start(agent, { launch: { executable: noisy }, host: { beforeTool: failing } })
    expect(await bare.turn('Hello')).toMatchObject({ outcome: 'done' })
    expect(bare.events.filter(({ type }) => type === 'text')).toMatchObject([{ type: 'text', text: 'ok' }])

    machine.model.on('Touch', use('Bash', { command: 'touch unchecked' }))
    await bare.turn('Touch')
    expect(machine.model.last('Touch').toolResults).toEqual([expect.stringMatching(/hook/i)])
    expect(existsSync(join(machine.project, 'unchecked'))).toBe(false)

    // Without its provider, such an agent would turn to its maker's.
    if (isAcp) return
    const config = join(machine.home, '.codex/config.toml')
    machine.write(config, machine.read(config).replace(/env_key = .*/, 'requires_openai_auth = true'))
    const { ANTHROPIC_API_KEY: _, ...environment } = machine.env
    expect((await start(agent, { launch: { environment } }).turn('Hello')).error).toMatch(
      /is not logged in.* Run "/,
    )
  })
}
