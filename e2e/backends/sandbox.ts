import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { sandboxProblem } from '../../bridge/agents/claude/sandbox'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { use } from '../support/script'

export function sandboxContract(agent: string): void {
  test('in Sandboxed mode runs commands unasked, and keeps them from all that would ask', async ({
    machine,
    client,
  }) => {
    const problem = await sandboxProblem({ environment: machine.env })
    test.skip(problem !== undefined, problem)
    const { model, project } = machine
    const files = {
      '.env': 'hunter2',
      'private/plan.txt': 'hunter2',
      '.husky/pre-commit': 'lint',
      'db/1.sql': 'old',
    }
    for (const [path, text] of Object.entries(files)) machine.write(path, text)
    const attempts = [
      'cat .env private/plan.txt',
      'echo x > .husky/pre-commit',
      'echo x > db/1.sql',
      'echo x > .git/hooks/pre-push',
      `curl -sS -m 5 -o /dev/null -w 'HTTP %{http_code}' ${machine.env.ANTHROPIC_BASE_URL}`,
      'cat src/limit.txt > result',
    ]
    machine.write('test.sh', attempts.join('\n'))
    machine.write('plant.sh', 'echo x > src/.envrc; echo y > src/.npmrc')
    const chat = await ChatDriver.create(client, agent)
    await chat.command('deny', 'Read(private) Edit(**/*.sql) Bash(mkdir:*)')
    await chat.command('permission', 'sandboxed')

    const edit = use('Write', { file_path: join(project, 'src/limit.txt'), content: '7\n' })
    const commands = [
      'sh test.sh',
      'mkdir denied',
      'for n in $(seq 2); do node -e "console.log($n * 21)" >> log; done',
    ]
    model.on('Loop', edit, ...commands.map((command) => use('Bash', { command })))
    await chat.turn('Loop')
    expect([machine.read('result'), machine.read('log')]).toEqual(['7\n', '21\n42\n'])
    expect(model.last('Loop').toolResults[1]).toContain('HTTP 000')
    expect(model.last('Loop').raw).not.toContain('hunter2')
    for (const [path, text] of Object.entries(files)) expect(machine.read(path)).toBe(text)
    expect(['denied', '.git/hooks/pre-push'].filter((path) => existsSync(join(project, path)))).toEqual([])
    expect(
      chat.turns
        .at(-1)
        .changes.files.map(({ path }) => path)
        .sort(),
    ).toEqual(['log', 'result', 'src/limit.txt'])

    const command = 'git commit -q --allow-empty -m Outside'
    const outside =
      agent === 'claude'
        ? use('Bash', { command, dangerouslyDisableSandbox: true })
        : use('exec_command', { cmd: command, sandbox_permissions: 'require_escalated' })
    model.on('More', use('Bash', { command: 'sh plant.sh' }), outside)
    await chat.send('More')
    expect((await chat.answer('deny_once')).details[0].value).toBe(join(project, 'src/.envrc'))
    await chat.answer('allow_once')
    expect((await chat.answer('allow_once')).reason).toContain('outside the sandbox')
    await chat.idle()
    expect(readdirSync(join(project, 'src')).filter((name) => name.includes('rc'))).toEqual([
      '.npmrc',
      'held-1-.envrc.held',
    ])
    expect(machine.git('log', '-1', '--format=%s')).toBe('Outside\n')
  })
}
