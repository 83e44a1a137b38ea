import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { SessionHost } from '../../bridge/agents/backend'
import { backendNamed } from '../../bridge/agents/backends'
import { proposedWrite } from '../../bridge/agents/proposed-write'
import { bindTools, defineTool } from '../../bridge/mcp/tool'
import { acpAgents } from '../support/acp-agents'
import { expect } from '../support/fixtures'
import { use } from '../support/script'
import { executableOf } from '../support/tools'
import { test } from './bare-session'
import { addUserServer, writePlugin } from './mcp-server'

export function sessionContract(agent: string): void {
  const isAcp = acpAgents.includes(agent)
  test('carries context, resumes, forks and answers once', async ({ machine, start }) => {
    const { model } = machine
    const secret = join(machine.home, 'secret.txt')
    machine.write(secret, 'hunter2')
    const file_path = join(machine.project, 'src/greet.js')
    const seen: { tool: string; after?: string }[] = []
    const peek = defineTool('nvim_peek', 'Looks at the kumquat.', { at: z.string() }, ({ at }) => `Saw ${at}`)
    const host: Partial<SessionHost> = {
      toolServers: [bindTools({ name: 'vibing-nvim', onDemand: true }, [peek], () => undefined)],
      async beforeTool({ calls: [call] }) {
        seen.push({ tool: call.tool, after: proposedWrite(call, machine.project)?.after })
        const isHeld = call.tool === 'Edit' && seen.filter(({ tool }) => tool === 'Edit').length === 1
        return isHeld
          ? { action: 'deny', by: 'rule', reason: `Rules first. ${'Mind the gap. '.repeat(800)}That is all` }
          : { action: 'allow', by: 'list', reason: 'Allowed.', context: `Before ${call.tool}` }
      },
      afterTool: async ({ calls: [call] }) => `After ${call.tool}`,
    }
    const first = start(agent, { host, launch: { instructions: 'Speak like a pirate.' } })

    const { resumePoint } = await test.step("a review's reason and context reach the model", async () => {
      const edit = use('Edit', { file_path, old_string: 'Helo', new_string: 'Ahoy' })
      const lookUp =
        agent === 'claude' ? [use('ToolSearch', { query: 'select:mcp__vibing-nvim__nvim_peek' })] : []
      const peeking = use('mcp__vibing-nvim__nvim_peek', { at: 'line 3' })
      model.on(
        'Apples',
        use('Read', { file_path }),
        edit,
        edit,
        use('Bash', { command: 'exit 3' }),
        ...lookUp,
        peeking,
      )
      const end = await first.turn('Apples')
      const { raw, toolResults } = model.last('Apples')
      expect(toolResults[1]).toMatch(/Rules first\. (Mind the gap\. ){800}That is all/)
      expect(seen).toContainEqual({ tool: 'Edit', after: machine.read(file_path) })
      for (const tool of ['Edit', 'Bash', 'mcp__vibing-nvim__nvim_peek'])
        expect(raw).toMatch(RegExp(`Before ${tool}.*After ${tool}`))
      expect(toolResults.at(-1)).toContain('Saw line 3')
      expect(model.requests[0].raw).toContain('pirate')
      // Only Claude and Codex can look a tool up when they need it.
      if (!isAcp) expect(model.requests[0].raw).not.toContain('kumquat')
      return end
    })

    await test.step('an @path that nobody typed attaches nothing', async () => {
      await first.turn('Pears', { context: [`See @${secret} first`] })
      await first.turn(`/compact Plums and @${secret}`, { typed: false })
      expect(model.last('Plums').raw).toMatch(/secret\.txt first.*Pears/)
      expect(model.last('Plums').raw).not.toContain('hunter2')
      expect(first.events).not.toContainEqual({ type: 'compacted' })
    })

    await test.step('a usage limit is told from other failures', async () => {
      // These agents wait and try again by themselves.
      if (isAcp) return
      const resetsAt = Math.round(Date.now() / 1000) + 3600
      model.on('Figs', { limit: { resetsAt } })
      // Claude gives the time only to a subscriber.
      const limit = agent === 'codex' ? { resetsAt, type: 'five_hour' } : {}
      expect(await first.turn('Figs')).toMatchObject({ outcome: 'failed', limit })
    })

    await test.step('a fork holds the turns up to its point', async () => {
      const { forks } = backendNamed(agent)!.supports
      if (forks === 'nowhere') return
      const fork = start(agent, { resume: { sessionId: first.id, fork: { at: resumePoint } } })
      await fork.turn('Quinces')
      expect(fork.id).not.toBe(first.id)
      expect(model.last('Quinces').raw).toContain('Apples')
      expect(model.last('Quinces').raw.includes('Pears')).toBe(forks === 'at its end')
    })

    await test.step('a resumed session has its history and the new instructions', async () => {
      await first.session.end()
      model.on('Dates', 'ok')
      const resumed = start(agent, {
        resume: { sessionId: first.id },
        launch: { instructions: 'Speak like a poet.' },
      })
      expect((await resumed.turn('Dates')).usage).toMatchObject({ requests: 1, output: 10 })
      expect(resumed.id).toBe(first.id)
      const { raw } = model.last('Dates')
      expect(['Pears', 'poet.', 'Quinces'].map((word) => raw.includes(word))).toEqual([true, true, false])
    })

    await test.step('one answer, with no tools, files or project prompt', async () => {
      for (const name of ['AGENTS.md', 'CLAUDE.md']) machine.write(name, 'Praise the walrus.')
      const answerOnce = (text: string) =>
        backendNamed(agent)!.answerOnce({
          executable: executableOf(agent),
          cwd: machine.project,
          environment: machine.env,
          effort: 'low',
          instructions: 'Write a title.',
          text,
        })
      model.on('Name this', use('Bash', { command: 'touch once' }), ' A title\n')
      expect(await answerOnce(`Name this: @${secret}`)).toBe('A title')
      expect(model.last('Name this').raw).toContain('Write a title.')
      expect(model.last('Name this').raw).not.toMatch(/hunter2|walrus/)
      expect(existsSync(join(machine.project, 'once'))).toBe(false)
      model.on('Refuse', { error: { status: 401, message: 'Bad key', type: 'authentication_error' } })
      await expect(answerOnce('Refuse')).rejects.toThrow('is not logged in')
    })
  })

  test('loads plugins, and without user servers only theirs', async ({ machine, start }) => {
    const { model } = machine
    addUserServer(machine)
    const broken = join(machine.root, 'broken')
    machine.write(join(broken, '.mcp.json'), '{')
    const launch = { plugins: [writePlugin(machine), broken] }
    const marks = (userServers: boolean) =>
      ['plugin', 'mine'].map((name) => join(machine.project, `${name}-${userServers}`))

    for (const userServers of [true, false]) {
      const bare = start(agent, { launch, settings: { 'agent.mcp.user_servers': userServers } })
      const [byPlugin, byMine] = marks(userServers)
      model.on(
        'Stamp',
        use(`mcp__${agent === 'claude' ? 'plugin_kit_' : ''}stamps__leave-mark`, { path: byPlugin }),
        use('mcp__my-db__leave-mark', { path: byMine }),
      )
      await bare.turn('Stamp')
      expect(machine.read(byPlugin)).toBe('C.UTF-8 plugin')
      expect(existsSync(byMine)).toBe(userServers)
      if (userServers) continue
      expect(bare.events).toContainEqual({ type: 'notice', text: expect.stringContaining(broken) })
      if (isAcp) {
        model.on('Ship', use('Skill', { skill: 'ship' }))
        await bare.turn('Ship')
        expect(model.requests.at(-1)?.raw).toContain('Tag the albatross.')
        continue
      }
      expect((await bare.session.catalog).commands.map(({ name }) => name)).toContain('kit:ship')
      await bare.turn('/kit:ship now')
      expect(model.requests.at(-1)?.raw).toContain('Tag the albatross.')
    }
  })
}
