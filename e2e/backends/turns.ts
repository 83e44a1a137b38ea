import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { acpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { gate, say, use } from '../support/script'
import { thinkingSign } from './streams'

const pixel =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

export function turnContract(agent: string): void {
  const isAcp = acpAgents.includes(agent)
  // One chat for all of it, since starting a CLI takes longer than most steps.
  test('streams, uses tools, asks, is steered, changes model and compacts', async ({ machine, client }) => {
    const { model } = machine
    const chat = await ChatDriver.create(client, agent)
    const inProject = (path: string) => join(machine.project, path)

    await test.step('streams thinking and text, and counts tokens', async () => {
      const held = gate()
      model.on('Greet', { thinking: 'Be brief.', text: ['Hello ', held.wait, 'there'], inputTokens: 7000 })
      await chat.send('Greet me')
      await chat.until(() => chat.text.includes(`\n${thinkingSign(agent)}Be brief.\n\nHello`))
      held.open()
      await chat.idle()
      expect(chat.text).toContain('Hello there\n')
      // Copilot gives its own estimate of the context.
      const context = agent === 'copilot' ? expect.any(Number) : 7000
      expect(chat.turns.at(-1).usage).toMatchObject({ context, requests: 1, output: 10 })
      expect(chat.state).toMatchObject({ tokens: 7010, context: { used: context } })
      expect(chat.state.isCostUnknown).toBe(['codex', 'copilot'].includes(agent))
      expect(model.last('Greet').raw).toContain('call vibeless_declare_intent')
    })

    await test.step('reads, edits, keeps a to-do list and calls our tools unasked', async () => {
      const file_path = inProject('src/greet.js')
      model.on(
        'Fix',
        agent === 'claude'
          ? use('TaskCreate', { subject: 'Fix the typo', description: 'In greet.js' })
          : agent === 'copilot'
            ? use('sql', { description: 'Plan', query: 'SELECT * FROM todos' })
            : use('TodoWrite', { todos: [{ content: 'Fix the typo', status: 'pending' }] }),
        use('Read', { file_path }),
        use('Edit', { file_path, old_string: 'Helo', new_string: 'Hello' }),
        use('Write', { file_path: inProject('notes.md'), content: 'Fixed.\n' }),
        use('mcp__vibeward__vibeless_search_specs', { query: 'greeting' }),
      )
      await chat.turn('Fix the typo')
      expect(machine.read('src/greet.js')).toContain('Hello, ')
      expect(chat.text).toMatch(/⏺ Edit\(.*greet\.js\)[^]*⏺ Write\(.*notes\.md\)[^]*search_specs\(greeting\)/)
      expect(chat.text).toContain('### Modified Files\n\nnotes.md\nsrc/greet.js')
      expect(chat.turns.at(-1).failedTools).toEqual([])
      if (isAcp) expect(chat.text).toMatch(/⏺ Read\(.*\)\n {2}⎿ {2}1\texport const greet/)
      if (agent !== 'copilot')
        expect(chat.state.todos).toMatchObject([{ text: 'Fix the typo', status: 'pending' }])
    })

    await test.step('an approved command runs once, and can commit', async () => {
      const command = `echo "it's" >> ran && : 'a\\b!^é' "$HOME" &&\n git add -A && git commit -qm Typo && echo reached`
      model.on('Commit', use('Bash', { command }), use('Bash', { command: 'touch refused' }))
      await chat.send('Commit')
      expect((await chat.answer('allow_once')).details).toEqual([{ label: 'Command', value: command }])
      await chat.answer({ action: 'deny_once', message: 'Leave that file alone' })
      await chat.idle()
      const [approved, refused] = model.last('Commit').toolResults
      expect(approved).toContain('reached')
      expect(machine.read('ran')).toBe("it's\n")
      expect(refused).toContain('Leave that file alone')
      expect(existsSync(inProject('refused'))).toBe(false)
      expect(chat.text).toContain('⏺ Bash(touch refused)\n  ⎿  Denied: You denied it')
    })

    await test.step('a question is answered in place', async () => {
      const options = ['Postgres', 'SQLite'].map((label) => ({ label, description: 'A database' }))
      const questions = [{ question: 'Which one?', header: 'Database', multiSelect: false, options }]
      model.on('Choose', use('AskUserQuestion', { questions }))
      await chat.send('Choose')
      expect((await chat.answer({ answers: ['DuckDB'] })).questions).toMatchObject([{ options }])
      await chat.idle()
      expect(model.last('Choose').toolResults[0]).toContain('DuckDB')
    })

    await test.step('plan mode writes nothing until its plan is approved', async () => {
      const write = use('Write', { file_path: inProject('planned.txt'), content: 'Done\n' })
      const plan = (text: string) => use('ExitPlanMode', { plan: text })
      model.on('Plan it', write, plan('1. Guess'), plan('1. Write planned.txt'), write)
      await chat.command('permission', 'default')
      await chat.command('permission', 'plan')
      await chat.send('Plan it')
      await chat.answer({ action: 'deny_once', message: 'Be exact' })
      expect(await chat.asked()).toMatchObject({
        kind: 'plan',
        plan: expect.stringContaining('planned.txt'),
      })
      expect(model.last('Plan it').raw).toContain('Be exact')
      expect(existsSync(inProject('planned.txt'))).toBe(false)
      await chat.answer('allow_once')
      expect((await chat.answer('allow_once')).reason).toBe('This chat asks before edits.')
      await chat.idle()
      expect(machine.read('planned.txt')).toBe('Done\n')
      expect(chat.state.permissions.mode).toBe('default')
      await chat.command('permission', 'acceptEdits')
    })

    await test.step('a message steers the running turn', async () => {
      const held = gate()
      model.on('Work', { ...say('Working', held.wait), ...use('Bash', { command: 'ls' }) })
      model.on('Use tabs', 'Tabs it is')
      await chat.send('Work')
      await chat.until(() => chat.text.includes('Working'))
      await chat.send('Use tabs', { steer: true })
      expect(chat.state.cannotSteer).toBe(isAcp)
      if (isAcp) await chat.until(() => /takes no message during a turn/.test(chat.state.warnings.join()))
      held.open()
      await chat.idle()
      expect(chat.text).toMatch(/Working[^]*## User.*\n+Use tabs\n[^]*Tabs it is/)
    })

    await test.step('it goes out once even if the request before it fails', async () => {
      if (isAcp) return
      const held = gate()
      model.on('Stumble', () => held.wait().then(() => ({ error: { status: 400, message: 'Tripped' } })))
      model.on('Get up', 'Standing')
      await chat.send('Stumble')
      await held.reached
      await chat.send('Get up', { steer: true })
      held.open()
      await chat.idle()
      expect(chat.text.match(/^Get up$/gm)).toHaveLength(1)
      // Codex may also let it fail with that request, or give it back.
      if (agent === 'claude') expect(chat.text).toMatch(/Get up\n+## Assistant.*\n+Standing/)
    })

    await test.step('an image reaches the model', async () => {
      await chat.call('attachImage', { dataUrl: `data:image/png;base64,${pixel}` })
      await chat.turn('Look')
      expect(model.last('Look').raw).toMatch(/image\/png/)
    })

    await test.step('a listed model and effort are used, and can be taken back', async () => {
      // With a provider of one's own, Copilot lists no models.
      if (agent === 'copilot') return
      const usual = model.last('Look').body.model
      const other = { claude: 'opus', opencode: 'anthropic/claude-opus-4-6' }[agent] ?? 'gpt-5.5'
      const effort = isAcp ? 'max' : 'xhigh'
      expect(chat.state.models).toContainEqual(
        expect.objectContaining({ id: other, efforts: expect.arrayContaining(['high']) }),
      )
      await chat.command('model', other)
      await chat.command('effort', effort)
      model.on('Switch', use('Write', { file_path: inProject('switched'), content: 'Yes\n' }))
      await chat.turn('Switch')
      const { body } = model.last('Switch')
      expect([body.model, (body.output_config ?? body.reasoning).effort]).toEqual([
        expect.stringContaining(other.replace(/.*\//, '')),
        effort,
      ])
      expect(machine.read('switched')).toBe('Yes\n')
      await chat.command('model', agent === 'claude' ? 'sonnet' : 'default')
      await chat.command('effort', 'default')
      await chat.turn('Back')
      expect(model.last('Back').body.model).toBe(usual)
      const back = model.last('Back').body
      expect((back.output_config ?? back.reasoning)?.effort).not.toBe(effort)
    })

    await test.step('a failure is named, and the chat goes on', async () => {
      model.on('Break', { error: { status: 400, message: 'Out of cheese' } })
      await chat.turn('Break')
      expect(chat.text).toMatch(/\*\*Error:\*\* .*Out of cheese/)
    })

    await test.step('/compact takes a focus', async () => {
      // The CLI sends the failed prompt again with its request for a summary.
      model.on('Break', 'A summary')
      model.on('the tabs decision', 'A summary')
      await chat.turn('/compact the tabs decision')
      expect(chat.text).toContain('> The conversation was compacted.')
      expect(chat.state.context).toBeUndefined()
      expect(model.requests.at(-1)?.raw).toContain('the tabs decision')
    })
  })
}
