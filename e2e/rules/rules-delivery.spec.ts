import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import { putRecords, sendEdits } from '../support/map-records'
import { firstScan, forbids, mapped, times, together } from '../support/rules'
import { use } from '../support/script'

// What the model is really sent, read from its requests.

for (const agent of ['claude', 'codex']) {
  test(`${agent} gets each rule before it writes, once in a session`, async ({ machine, client }) => {
    const { model } = machine
    const at = (path: string) => join(machine.project, path)
    const write = (path: string) => use('Write', { file_path: at(path), content: 'done\n' })
    const read = (path: string) => use('Read', { file_path: at(path) })
    const requests = (trigger: string) => model.requests.filter(({ prompt }) => prompt.includes(trigger))
    const sightsIn = (turn: any) =>
      Object.fromEntries(turn.receipt.nodes.map(({ id, sight }: any) => [id, sight]))
    for (const folder of ['billing', 'auth', 'mail', 'long']) machine.write(`${folder}/old.js`, 'old\n')
    const ownFile = agent === 'claude' ? 'CLAUDE.md' : 'AGENTS.md'
    machine.write(ownFile, '---\r\na: b\r\n---\r\nPraise the\r\nwalrus.\r\n')
    // Files that look as if the CLI would load them, and that it does not.
    if (agent === 'claude') machine.write('CLAUDE.local.md', '@.cursor/rules/tone.mdc\n')
    const unloaded = agent === 'claude' ? '.cursor/rules/tone.mdc' : 'CLAUDE.md'
    machine.write(unloaded, 'Write plain English.\n')
    machine.commit('More')
    const source = { path: '.cursor/rules/copy.mdc', key: 'copy', hash: '' }
    const [money, ...others] = [
      ...mapped('Money', 'Keep amounts in cents.', ['billing/**']),
      ...mapped('Invoices', `How invoices work.\n\nThey are numbered.`, ['billing/**'], { type: 'spec' }),
      ...mapped('Auth', 'Hash passwords with argon2.', ['auth/**']),
      ...mapped('Tax', 'Round half up.', ['tax/**']),
      ...mapped('Mail', 'Send mail from a queue.', ['mail/**']),
      ...mapped('Tone', 'Write plain English.\n<!-- For maintainers -->', [], {
        source: { path: unloaded, key: unloaded, hash: '' },
      }),
      ...mapped('Walrus', 'Praise the walrus.', [], { source }),
      ...mapped('Manual', 'Only on request.', [], { scopeLevel: 'domain' }),
      ...mapped('Off', 'Switched off.', ['billing/**'], { active: false }),
      ...mapped('Long', `Long rule.\n${'Mind the gap. '.repeat(1500)}The very end.`, ['long/**']),
      ...mapped('Huge', `Huge rule.\n${'Too much to send. '.repeat(3000)}`, ['huge/**']),
    ]
    await putRecords(client, [money, ...others])
    let chat = await ChatDriver.create(client, agent)

    await test.step('project-wide rules go with the first turn, and a read brings its own', async () => {
      model.on('Apples', read('billing/old.js'), write('billing/a.js'), 'Done.')
      await chat.turn('Apples')
      const [first, second, last] = requests('Apples')
      expect(['plain English', 'walrus.', 'in cents'].map((text) => times(first, text))).toEqual([1, 1, 0])
      expect(second.raw).toMatch(/Keep amounts in cents.*\[Invoices\].*How invoices work/)
      expect(
        /Held for|maintainers|They are numbered|Only on request|Switched off|argon2/.exec(last.raw)?.[0],
      ).toBeUndefined()
      expect(times(last, 'in cents')).toBe(1)
      expect(machine.read('billing/a.js')).toBe('done\n')
      expect(sightsIn(chat.turns.at(-1))).toEqual({
        Money: 'given',
        Tone: 'given',
        Walrus: 'loaded',
      })
      expect(chat.text).toMatch(/### Receipt\n\nsaw 3 of 3 rules · \d+ tokens\n\n/)
    })

    await test.step('every write of a response that had not seen its rules is held, once', async () => {
      const writes = [write('auth/a.js'), write('auth/b.js'), write('mail/a.js'), write('billing/b.js')]
      const written = () =>
        ['auth/a.js', 'auth/b.js', 'mail/a.js', 'billing/b.js'].map((path) => existsSync(at(path)))
      let afterFirst: boolean[] = []
      const again = () => ((afterFirst = written()), together(...writes.slice(0, 3)))
      const open = use('mcp__vibeward__vibeless_get_node', { node_id: 'Invoices' })
      model.on('Pears', open, together(read('mail/old.js'), ...writes), again, 'Done.')
      await chat.turn('Pears')
      expect([afterFirst, written()]).toEqual([
        [false, false, false, true],
        [true, true, true, true],
      ])
      const second = requests('Pears')[2]
      expect(['argon2', 'from a queue', 'plain English'].map((text) => times(second, text))).toEqual([
        1, 1, 1,
      ])
      expect(chat.turns.at(-1).failedTools).toEqual([])
      expect(Object.values(chat.turns.at(-1).stoppedTools)).toEqual(['held', 'held', 'held'])
      expect(sightsIn(chat.turns.at(-1))).toMatchObject({
        Auth: 'given',
        Money: 'earlier',
      })
    })

    await test.step('a held write is confirmed in a few tokens, and is still shown for approval', async () => {
      const content = `${'export const rate = "$& \\n"\n\n'.repeat(250)}+ end\n`
      const [first, second] = ['tax/a.js', 'tax/b.js'].map(at)
      const long = (file_path: string) => use('Write', { file_path, content })
      const confirm = (file_path: string) => use('Write', { file_path, content: 'VIBEWARD_UNCHANGED\n' })
      model.on(
        'Grapes',
        together(long(first), long(second)),
        confirm(first),
        confirm(first),
        async () => {
          await chat.command('ask', 'Write')
          return confirm(second)
        },
        'Done.',
      )
      await chat.send('Grapes')
      expect(JSON.stringify(await chat.answer('allow_once'))).toContain('export const rate')
      await chat.idle()
      await chat.command('ask', '-Write')
      expect([machine.read(first), machine.read(second)]).toEqual([content, content])
      expect(model.last('Grapes').toolResults[0]).toContain('VIBEWARD_UNCHANGED as its only line')
      expect(model.last('Grapes').toolResults[3]).toContain('No text is held')
    })

    await test.step('a long rule arrives whole, and one past the budget is named', async () => {
      const both = together(write('long/a.js'), write('huge/a.js'))
      model.on('Plums', read('long/old.js'), both, both, 'Done.')
      await chat.turn('Plums')
      const last = model.last('Plums')
      expect(last.raw).toMatch(/(Mind the gap\. ){1500}The very end/)
      expect([times(last, 'The very end'), times(last, 'Too much')]).toEqual([1, 0])
      expect(last.raw).toMatch(/\[Huge\] Huge \(huge\/\*\*, ~13503 tokens\): Huge rule/)
      expect(['long/a.js', 'huge/a.js'].map((path) => existsSync(at(path)))).toEqual([true, true])
    })

    await test.step('the prompt cache is kept: each request begins with the one before', () => {
      const parts = ({ body }: any) =>
        JSON.stringify([body.system ?? body.instructions, body.tools], (key, value) =>
          key === 'cache_control' || String(value?.text).includes('billing-header') ? undefined : value,
        )
      expect(parts(model.last('Plums'))).toBe(parts(requests('Apples')[0]))
    })

    await test.step('a restart repeats nothing, and a changed rule is news', async () => {
      await machine.stopBridge()
      await machine.startBridge()
      await client.reconnect()
      chat = await ChatDriver.open(client, chat.id)
      const mail = others.find(({ id }) => id === 'Mail')!
      await sendEdits(client, [
        { base: money, next: { ...money, content: 'Keep amounts in pence.' } as any },
        { base: mail },
      ])
      model.on('Figs', write('auth/c.js'), write('billing/c.js'), 'Done.')
      await chat.turn('Figs')
      const last = model.last('Figs')
      expect(['argon2', 'plain English', 'in pence', 'walrus.'].map((text) => times(last, text))).toEqual([
        1, 1, 1, 1,
      ])
      expect(last.toolResults.map((result) => result.includes('Held for'))).toEqual([false, false])
      expect(requests('Figs')[0].raw).toMatch(/This has changed.*in pence/)
      expect(last.raw).toContain('These rules no longer apply: Mail.')
    })

    await test.step('a subagent has seen nothing', async () => {
      model.on(
        'Subtask',
        use('Bash', { command: 'git push' }),
        write('auth/sub.js'),
        write('auth/sub.js'),
        'Subagent done.',
      )
      model.on(
        'Dates',
        use('Agent', { description: 'Sub', prompt: 'Subtask', run_in_background: false }),
        'Started.',
      )
      await chat.send('Dates')
      await expect.poll(() => requests('Subtask').length).toBe(4)
      expect(times(requests('Subtask')[1], 'plain English')).toBe(1)
      const last = model.last('Subtask')
      expect(['argon2', 'plain English', 'walrus.'].map((text) => times(last, text))).toEqual([1, 1, 1])
      expect(last.toolResults.slice(0, 2).join()).toMatch(
        /Held for its rules: Tone.*Held for its rules: Auth/s,
      )
      await expect.poll(() => model.requests.some(({ raw }) => /Dates.*Subagent done/.test(raw))).toBe(true)
      await chat.idle()
    })

    await test.step('compaction starts it all over', async () => {
      await chat.turn('/compact')
      await chat.idle()
      model.on('Limes', write('auth/d.js'), write('auth/d.js'), 'Done.')
      await chat.turn('Limes')
      expect(requests('Limes')[0].raw).toContain('plain English')
      expect(times(model.last('Limes'), 'walrus.')).toBe(1)
      expect(model.last('Limes').toolResults[0]).toContain('Held for its rules: Auth')
    })

    await test.step('so does a new session, where a node edited since its import is news', async () => {
      const walrus = others.find(({ id }) => id === 'Walrus')!
      await sendEdits(client, [{ base: walrus, next: { ...walrus, content: 'Praise the narwhal.' } as any }])
      await chat.command('new-session')
      await chat.turn('Kiwis')
      expect(model.last('Kiwis').raw).toMatch(/newer than \.cursor\/rules\/copy\.mdc.*narwhal/)
      expect(times(model.last('Kiwis'), 'plain English')).toBe(1)
    })
  })

  test(`${agent} gets an AGENTS.md that it loads itself only once`, async ({ machine, client }) => {
    machine.write('AGENTS.md', 'Praise the walrus.\n')
    const source = { path: 'AGENTS.md', key: 'AGENTS.md', hash: '' }
    await putRecords(client, mapped('Walrus', 'Praise the walrus.', [], { source }))
    machine.model.on(
      'Apples',
      use('Write', { file_path: join(machine.project, 'a.js'), content: 'a\n' }),
      'Done.',
    )
    await (await ChatDriver.create(client, agent)).turn('Apples')
    expect([times(machine.model.last('Apples'), 'walrus.'), machine.read('a.js')]).toEqual([1, 'a\n'])
  })

  test(`${agent} is held to checks, in a worktree too, and its commands are followed up`, async ({
    machine,
    client,
  }) => {
    const { model } = machine
    const waiting = () => client.call('review.list', { projectId: client.projectId })
    machine.write('src/old.js', "console.log('old')\nexport const a = 1\n")
    machine.write('src/db/pool.js', 'export const pool = 1\n')
    machine.write('vendor/lib.js', 'one\ntwo\n')
    machine.write('make.sh', 'mkdir -p gen; echo 1 > gen/a.js; echo "console.log(7)" >> src/greet.js\n')
    machine.commit('More')
    await putRecords(client, [
      ...mapped('Logging', 'Log through the logger.', ['src/**'], forbids('text', 'console.log(')),
      ...mapped('Layers', 'Views never reach the database.', ['src/ui/**'], forbids('import', 'src/db')),
      ...mapped('Vendor', 'Patch upstream instead.', [], {
        scopeLevel: 'domain',
        ...forbids('frozen', 'vendor/'),
      }),
      ...mapped('Generated', 'Regenerate with make.', ['gen/**']),
    ])
    await firstScan(machine, client)
    let chat = await ChatDriver.create(client, agent)
    await chat.command('allow', 'Bash')
    const write = (path: string, content: string, root = machine.project) =>
      use('Write', { file_path: join(root, path), content })
    const edit = (path: string, old_string: string, new_string: string) =>
      use('Edit', { file_path: join(machine.project, path), old_string, new_string })
    const read = (path: string) => use('Read', { file_path: join(machine.project, path) })

    model.on(
      'Apples',
      together(read('src/old.js'), read('vendor/lib.js')),
      edit('src/old.js', 'export const a = 1', 'console.log(2)'),
      edit('src/old.js', "console.log('old')", "// moved down\nconsole.log('older')"),
      write('src/ui/view.js', "// A view\nimport { pool } from '../db/pool.js'\n"),
      edit('vendor/lib.js', 'two', 'three'),
      use('Bash', { command: 'sh make.sh' }),
      'Done.',
    )
    await chat.turn('Apples')
    const { toolResults, raw } = model.last('Apples')
    expect(toolResults[2]).toMatch(
      /Refused by a rule: Logging.*Log through the logger.*src\/old.js:2: .*console.log\(2\)/s,
    )
    expect(machine.read('src/old.js')).toBe("// moved down\nconsole.log('older')\nexport const a = 1\n")
    expect(toolResults[4]).toMatch(
      /Views never reach the database.*src\/ui\/view.js:2: "src\/db" must not be imported/s,
    )
    expect(toolResults[5]).toMatch(/Patch upstream instead.*vendor\/lib.js:2/s)
    expect(machine.git('status', '--porcelain')).toBe(' M src/greet.js\n M src/old.js\n?? gen/\n')
    expect(raw).toMatch(/That command broke.*src\/greet.js:2.*Regenerate with make/)
    const { key, receipt } = chat.turns.at(-1)
    expect(receipt.broken).toEqual([{ nodeId: 'Logging', path: 'src/greet.js', line: 2 }])
    expect(receipt.nodes).toContainEqual(expect.objectContaining({ id: 'Generated', sight: 'late' }))
    await expect.poll(waiting).toMatchObject([
      {
        label: 'Drift',
        path: 'src/greet.js:2',
        links: [{}, { href: `/chats/${chat.id}?turn=${encodeURIComponent(key)}` }],
      },
    ])

    await test.step('the receipt holds what the turn left broken, and a moved file answers to its old rules', async () => {
      const commands = ['echo "console.log(8)" > src/slip.js', 'echo 8 > src/slip.js; mv gen/a.js a.js']
      const lasting = use('Bash', { command: 'sleep 300 > src/late.js', run_in_background: true })
      model.on('Figs', ...commands.map((command) => use('Bash', { command })), lasting, async () => {
        // As by the command that is still running, once its shell has made the file empty.
        await expect.poll(() => existsSync(join(machine.project, 'src/late.js'))).toBe(true)
        machine.write('src/late.js', 'console.log(9)\n')
        return { text: 'Done.' }
      })
      await chat.turn('Figs')
      const { broken, files } = chat.turns.at(-1).receipt
      expect(broken).toEqual([{ nodeId: 'Logging', path: 'src/late.js', line: 1 }])
      expect(files).toContainEqual({ path: 'a.js', nodeIds: ['Generated'] })
      await expect.poll(waiting).toContainEqual(
        expect.objectContaining({
          path: 'src/late.js:1',
          explanation: expect.stringContaining('a turn of'),
        }),
      )
    })

    const tree = join(machine.root, 'elsewhere')
    machine.git('worktree', 'add', '-q', '-b', 'side', tree)
    await chat.command('allow', 'Write')
    await chat.command('allow', `Edit(/${tree}/**)`)
    await chat.command('new-session')
    const [bad, good] = ['console.log(1)\n', 'log(1)\n'].map((content) => write('src/new.js', content, tree))
    model.on('Pears', bad, good, 'Done.')
    await chat.turn('Pears')
    expect(model.last('Pears').toolResults[0]).toMatch(/Refused by a rule: Logging.*- src\/new.js:1/s)
    expect(machine.read(join(tree, 'src/new.js'))).toBe('log(1)\n')

    await test.step("a turn's drift in a worktree is in Review until it is put right, and outlasts a restart", async () => {
      const inTree = async () => (await waiting()).filter(({ path }: any) => path.startsWith('src/side'))
      machine.git('worktree', 'add', '-q', '.vibing/worktrees/side2')
      machine.write(
        '.vibing/chat/side.md',
        chatFile({ fields: `agent: ${agent}\nworking_dir: .vibing/worktrees/side2` }),
      )
      const side = await ChatDriver.open(client, '.vibing/chat/side.md')
      await side.command('allow', 'Bash')
      model.on(
        'Limes',
        use('Bash', { command: 'echo "console.log(3)" | tee src/side1.js > src/side2.js' }),
        'Done.',
      )
      await side.turn('Limes')
      const waits = { explanation: expect.stringContaining('in the worktree side2') }
      await expect.poll(inTree).toMatchObject([waits, waits])
      machine.write('.vibing/worktrees/side2/src/side1.js', 'log(3)\n')
      await expect.poll(inTree).toMatchObject([{ path: 'src/side2.js:1' }])
      await machine.stopBridge()
      machine.git('-C', '.vibing/worktrees/side2', 'add', '-A')
      machine.git('-C', '.vibing/worktrees/side2', 'commit', '-qm', 'Side')
      machine.git('merge', '-q', 'side2')
      await machine.startBridge()
      await client.reconnect()
      await expect.poll(inTree).toMatchObject([{ explanation: expect.stringMatching(/a turn of.*"Side"/) }])
      chat = await ChatDriver.open(client, chat.id)
    })

    const proposal = { name: 'Zebras', content: 'Stripes are white.', globs: ['src/zoo/**'] }
    const search = use('mcp__vibeward__vibeless_search_specs', { query: 'stripes' })
    model.on('Plums', use('mcp__vibeward__vibeless_propose', proposal), search, 'Done.')
    await chat.turn('Plums')
    expect(model.last('Plums').toolResults).toEqual([
      expect.stringContaining('waits in Review'),
      expect.stringContaining('Results: none'),
    ])
    expect((await waiting()).at(-1)).toMatchObject({
      title: 'Zebras',
      edits: [{ next: { origin: { chatId: chat.id } } }, { next: { glob: 'src/zoo/**' } }],
    })
  })
}
