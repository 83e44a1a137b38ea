import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { putRecords } from '../support/map-records'
import { forbids, mapped, times, together } from '../support/rules'
import { use } from '../support/script'

test(
  'plain claude gets the same rules and checks once connected, with the bridge closed',
  { tag: '@slow' },
  async ({ machine, client }) => {
    const { model } = machine
    const at = (path: string) => join(machine.project, path)
    const write = (path: string, content = 'done\n') => use('Write', { file_path: at(path), content })
    const read = (path: string) => use('Read', { file_path: at(path) })
    async function claude(...args: string[]): Promise<void> {
      const allowed = ['--permission-mode=acceptEdits', '--allowedTools=Bash,mcp__vibeward']
      const cli = spawn('claude', [...allowed, '-p', ...args], {
        cwd: machine.project,
        env: machine.env,
        stdio: ['ignore', 'ignore', 'pipe'],
      })
      const [errors, [code]] = await Promise.all([text(cli.stderr), once(cli, 'close')])
      expect([code, errors]).toEqual([0, ''])
    }
    machine.write('.claude/rules/api.md', '---\npaths: ["api/**"]\n---\nVersion every route.\n')
    machine.write('api/old.js', 'old\n')
    machine.write('make.sh', 'mkdir -p gen; echo 1 > gen/a.js; echo "console.log(7)" >> src/greet.js\n')
    machine.commit('More')
    const source = { path: '.claude/rules/api.md', key: '.claude/rules/api.md', hash: '' }
    await putRecords(client, [
      ...mapped('Tone', 'Write plain English.', []),
      ...mapped('Logging', 'Log through the logger.', ['src/**'], forbids('text', 'console.log(')),
      ...mapped('Auth', 'Hash passwords with argon2.', ['auth/**']),
      ...mapped('Generated', 'Regenerate with make.', ['gen/**']),
      ...mapped('Routes', 'Version every route.', ['api/**'], { source }),
      ...mapped('Docs', 'Keep the docs up.', ['lib/**'], {
        checks: [
          { kind: 'command', pattern: 'git push' },
          { kind: 'together', pattern: 'docs/**' },
          { kind: 'passes', pattern: '! grep -H TODO {files}' },
        ],
      }),
    ])
    await client.call('rules.acceptCommands', {
      projectId: client.projectId,
      commands: ['! grep -H TODO {files}'],
    })
    const settings = join(machine.home, '.claude/settings.json')
    const theirs =
      '{\n  "hooks": {\n    "Stop": [{ "hooks": [{ "type": "command", "command": "true" }] }]\n  }\n}\n'
    machine.write(settings, theirs)
    await machine.vibeward('connect', 'claude', '--yes')

    await test.step('a chat is not told twice', async () => {
      await (await ChatDriver.create(client, 'claude')).turn('In a chat')
      expect(times(model.last('In a chat'), 'plain English')).toBe(1)
      await machine.stopBridge()
    })

    // The project's own settings hold the hooks as well.
    machine.write(join(machine.root, 'bin/vibeward'), `#!/bin/sh\nexec node '${machine.cli}' "$@"\n`)
    chmodSync(join(machine.root, 'bin/vibeward'), 0o755)
    await machine.vibeward('connect', 'claude', '--yes', '--project')
    const long = 'export const salt = 1\n'.repeat(50)
    model.on(
      'Apples',
      together(read('src/greet.js'), read('api/old.js')),
      together(write('auth/a.js'), write('auth/b.js', long)),
      together(write('auth/a.js'), write('auth/b.js', 'VIBEWARD_UNCHANGED')),
      together(write('src/a.js', 'console.log(1)\n'), write('api/a.js')),
      use('Bash', { command: 'sh make.sh' }),
      use('mcp__vibeward__vibeless_propose', { name: 'Zebras', content: 'Stripes are white.' }),
      'Done.',
    )
    await claude('Apples')
    const requests = model.requests.filter(({ prompt }) => prompt.includes('Apples'))
    const firstWith = (words: string) => requests.findIndex(({ raw }) => raw.includes(words))
    const rules = [
      'plain English',
      'through the logger',
      'every route',
      'argon2',
      'with make',
      'That command broke',
    ]
    expect(rules.map(firstWith)).toEqual([0, 1, 1, 2, 5, 5])
    expect(['plain English', 'every route', 'argon2'].map((words) => times(requests.at(-1)!, words))).toEqual(
      [1, 1, 1],
    )
    const outcomes = requests.at(-1)!.toolResults.map((result) => /Held|Refused/.exec(result)?.[0] ?? '')
    expect(outcomes.slice(2, 8)).toEqual(['Held', 'Held', '', '', 'Refused', ''])
    expect([machine.read('auth/b.js'), existsSync(at('src/a.js'))]).toEqual([long, false])
    await machine.vibeward('connect', 'claude', '--yes', '--project', '--remove')

    await test.step('a resumed session remembers, until it is compacted', async () => {
      model.on('Pears', write('auth/c.js'), 'Done.')
      await claude('--continue', 'Pears')
      expect([times(model.last('Pears'), 'plain English'), existsSync(at('auth/c.js'))]).toEqual([1, true])
      await claude('--continue', '/compact')
      model.on('Plums', write('auth/d.js'), use('Bash', { command: 'mv gen/a.js a.js' }), 'Done.')
      await claude('--continue', 'Plums')
      expect(model.last('Plums').raw).toMatch(/plain English.*Held for its rules: Auth.*with make/)
    })

    await test.step('it is refused a command, and sent back for what it left undone', async () => {
      const todo = write('lib/a.js', 'TODO\n')
      const mend = use('Bash', { command: 'mkdir docs; echo a | tee docs/a.md > lib/a.js' })
      model.on('Figs', use('Bash', { command: 'env git push' }), todo, todo, 'Done.', mend, 'Mended.')
      await claude('Figs')
      const { raw } = model.requests.at(-1)!
      expect(raw).toMatch(/Refused by a rule: Docs.*must change together.*lib\/a.js:TODO/)
      expect(machine.read('lib/a.js')).toBe('a\n')
    })

    await test.step('if the rules cannot be applied, a write is put to the person', async () => {
      const file = join(machine.data, 'settings.json')
      const saved = existsSync(file) && readFileSync(file)
      writeFileSync(file, '{"format":999}')
      model.on('Kiwis', write('src/b.js', 'console.log(1)\n'), 'Done.')
      await claude('Kiwis')
      expect(model.last('Kiwis').toolResults.join()).toContain("could not apply this project's rules")
      expect(existsSync(at('src/b.js'))).toBe(false)
      if (saved) writeFileSync(file, saved)
      else rmSync(file)
    })

    await test.step('what it broke and proposed waits in Review', async () => {
      await machine.startBridge()
      await client.reconnect()
      await expect
        .poll(async () =>
          (await client.call('review.list', { projectId: client.projectId })).map(({ title }: any) => title),
        )
        .toEqual(expect.arrayContaining(['Logging', 'Zebras']))
    })

    await machine.vibeward('connect', 'claude', '--yes', '--remove')
    expect(JSON.parse(machine.read(settings))).toEqual(JSON.parse(theirs))
  },
)
