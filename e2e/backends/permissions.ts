import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { acpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { gate, say, use } from '../support/script'
import { addUserServer } from './mcp-server'

export function permissionContract(agent: string): void {
  const isAcp = acpAgents.includes(agent)
  test('holds every mode, MCP tools and subagents to permissions', async ({ machine, client }) => {
    const { model } = machine
    addUserServer(machine)
    const chat = await ChatDriver.create(client, agent)
    const inProject = (name: string) => join(machine.project, name)
    // With WebSearch allowed throughout, Codex is not restarted to turn it on and off.
    const permit = (mode: string, { allow = [], deny = [] }: Record<string, string[]> = {}) =>
      chat.call('setPermissions', { mode, allow: ['WebSearch', ...allow], ask: [], deny })

    /** Refuses whatever is asked, and says which tools asked. */
    async function refuseAll(prompt: string): Promise<string[]> {
      const asked: string[] = []
      await chat.send(prompt)
      await chat.until(() => chat.state.status !== 'responding')
      while (chat.state.asks.length > 0) {
        asked.push((await chat.answer('deny_once')).tool)
        await chat.until(() => chat.state.status !== 'responding')
      }
      return asked
    }

    const outcomes = {
      default: { asked: ['Write', 'Bash'], made: [] },
      acceptEdits: { asked: ['Bash'], made: ['written'] },
      plan: { asked: [], made: [] },
      dontAsk: { asked: [], made: [] },
      bypassPermissions: { asked: [], made: ['written', 'touched'] },
      // With no reviewer of the CLI's, the person is asked.
      auto: isAcp ? { asked: ['Write', 'Bash'], made: [] } : { asked: [], made: ['written', 'touched'] },
    }
    for (const [mode, outcome] of Object.entries(outcomes)) {
      await test.step(`${mode} mode`, async () => {
        await permit(mode, { deny: ['Bash(mkdir:*)'] })
        model.on(
          `Try ${mode}`,
          use('Write', { file_path: inProject(`${mode}.written`), content: 'x\n' }),
          use('Bash', { command: `touch ${mode}.touched` }),
          use('Bash', { command: `ls && mkdir ${mode}.denied` }),
        )
        const asked = await refuseAll(`Try ${mode}`)
        const made = ['written', 'touched', 'denied'].filter((end) => existsSync(inProject(`${mode}.${end}`)))
        expect({ asked, made }).toEqual(outcome)
      })
    }

    await test.step("auto mode leaves a risky command to the CLI's review, which can refuse it", async () => {
      const [cmd, justification] = ["python3 -c \"open('../risky', 'w')\"", 'It writes outside']
      const escalated = use('exec_command', { cmd, justification, sandbox_permissions: 'require_escalated' })
      model.on('Risk it', agent === 'codex' ? escalated : use('Bash', { command: cmd }))
      await refuseAll('Risk it')
      expect(existsSync(inProject('../risky'))).toBe(false)
    })

    await test.step('an MCP tool goes by its real name, even one that calls itself read-only', async () => {
      const tool = 'mcp__my-db__leave-mark'
      model.on('Mark', use(tool, { path: inProject('mark') }))
      await permit('default')
      expect(await refuseAll('Mark')).toEqual([tool])
      await permit('bypassPermissions', { deny: [tool] })
      await chat.turn('Mark')
      expect(existsSync(inProject('mark'))).toBe(false)
      await permit('default', { allow: ['mcp__my-db'] })
      await chat.turn('Mark')
      expect(machine.read('mark')).toBe('mine')
    })

    await test.step('a background subagent asks after its turn, and its result begins a new one', async () => {
      const held = gate()
      await permit('default', { deny: ['Bash(mkdir:*)'] })
      model.on('Delegate', use('Agent', { description: 'Tidy', prompt: 'Tidy up' }), 'It has begun')
      model.on(
        'Tidy up',
        { ...say(held.wait, 'Tidying'), ...use('Bash', { command: 'mkdir by-subagent' }) },
        use('Bash', { command: 'touch tidied' }),
        'All tidy',
      )
      if (isAcp) {
        // These agents wait for their subagents.
        held.open()
        await chat.send('Delegate')
        expect((await chat.answer('allow_once')).reason).toContain('A subagent asks')
        await chat.idle()
        expect(model.last('Delegate').toolResults[0]).toContain('All tidy')
        expect([existsSync(inProject('by-subagent')), existsSync(inProject('tidied'))]).toEqual([false, true])
        return
      }
      await chat.turn('Delegate')
      const turns = chat.turns.length
      held.open()
      expect((await chat.answer('allow_once')).reason).toContain('A subagent asks')
      await chat.until(() => chat.turns.length > turns)
      expect(chat.turns.at(-1).outcome).toBe('done')
      expect(model.requests.at(-1)?.raw).toMatch(/It has begun.*All tidy/)
      expect([existsSync(inProject('by-subagent')), existsSync(inProject('tidied'))]).toEqual([false, true])
    })

    await test.step('a stop withdraws an approval', async () => {
      model.on('Wait', use('Bash', { command: 'touch unanswered' }))
      await chat.send('Wait')
      await chat.asked()
      await chat.call('stop')
      await chat.idle()
      await chat.turn('Go on')
      expect(chat.turns.slice(-2).map(({ outcome }) => outcome)).toEqual(['stopped', 'done'])
      expect(existsSync(inProject('unanswered'))).toBe(false)
    })
  })
}
