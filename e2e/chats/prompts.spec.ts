import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'

const count = (text: string, part: string) => text.split(part).length - 1

/** Files to attach, commands and a skill. Gives the agent's folder of skills. */
function writePrompts(machine: Machine, agent: string): string {
  const { home } = machine
  const plugin = join(home, '.claude/plugins/cache/shelf/tidy/1')
  const skills = agent === 'claude' ? '.claude/skills' : '.agents/skills'
  machine.write(join(machine.root, 'outside.txt'), 'OUTSIDE-MARK')
  machine.write('.env', 'SECRET-MARK')
  machine.write('notes.txt', '\ufeffone-mark\r\ntwo-mark\r\nthree-mark\r\n')
  machine.write(
    '.claude/commands/fix.md',
    `\ufeff# Fix a bug\r\n\r\nMend {{2}} in {{1}}. All: $ARGUMENTS. See @src/greet.js @.env @${machine.root}/outside.txt`,
  )
  machine.write('.claude/commands/ops/ship.md', 'Release $ARGUMENTS')
  machine.write(join(home, '.claude/commands/fix.md'), 'From home')
  machine.write(join(home, '.claude/commands/model.md'), 'Never sent')
  machine.write(join(plugin, 'commands/sweep.md'), '---\ndescription: Sweep up\n---\nSweep the floor')
  machine.write(
    join(home, '.claude/plugins/installed_plugins.json'),
    JSON.stringify({ version: 2, plugins: { 'tidy@shelf': [{ scope: 'user', installPath: plugin }] } }),
  )
  machine.write(`${skills}/polish/SKILL.md`, '---\nname: polish\ndescription: Make it shine\n---\nSKILL-MARK')
  symlinkSync(join(machine.home, '.gitconfig'), join(machine.project, '.claude/commands/leak.md'))
  symlinkSync(join(machine.root, 'outside.txt'), join(machine.project, 'link.txt'))
  return skills
}

for (const agent of ['claude', 'codex']) {
  test(`${agent}: context reaches the model`, async ({ machine, client }) => {
    const { model } = machine
    writePrompts(machine, agent)
    const chat = await ChatDriver.create(client, agent)

    await test.step('context is confined, and obeys denials', async () => {
      await chat.send('/deny Read(.env)')
      await expect(chat.send('/context .env')).rejects.toThrow('may not read .env')
      await expect(chat.send('/context ../outside.txt')).rejects.toThrow('outside the project')
      await expect(chat.send('/context link.txt')).rejects.toThrow('outside the project')
      await expect(chat.send('/context nothing.txt')).rejects.toThrow('no file at nothing.txt')
      await expect(chat.send('/context notes.txt:L9-L12')).rejects.toThrow('ends at line 3')
    })

    await test.step('it is given once, and again when it changes or the session is new', async () => {
      await chat.send('/context notes.txt:L1')
      await chat.send('/context notes.txt:L2-L3')
      await machine.stopBridge()
      await machine.startBridge()
      await client.reconnect()
      await chat.call('watch')
      expect(chat.state.contextEntries).toEqual(['notes.txt:L2-L3'])
      await chat.turn('First')
      await chat.turn('Second')
      expect(count(model.last('Second').raw, 'two-mark\\nthree-mark')).toBe(1)
      expect(model.last('Second').raw).not.toContain('one-mark')
      machine.write('notes.txt', 'one-mark\nchanged-mark\n')
      await chat.turn('Third')
      expect(count(model.last('Third').raw, 'changed-mark')).toBe(1)
      expect(chat.state.cost).toBeCloseTo(3 * (chat.turns[0].cost ?? 0), 8)
      await chat.send('/new-session')
      await chat.turn('Fourth')
      expect(count(model.last('Fourth').raw, 'changed-mark')).toBe(1)
      expect(chat.text).not.toContain('changed-mark')

      await chat.send('/deny Read(notes.txt)')
      machine.write('notes.txt', 'one-mark\ndenied-mark\n')
      await chat.turn('Fifth')
      expect(model.last('Fifth').raw).not.toContain('denied-mark')
      expect(chat.text).toContain('> notes.txt:L2-L3 was left out of the context.')
      await chat.send('/clear')
      await chat.until(() => chat.state.contextEntries.length === 0)
    })
  })

  test(`${agent}: custom commands and skills are offered, and reach the model`, async ({
    machine,
    client,
  }) => {
    const { model } = machine
    const skills = writePrompts(machine, agent)
    const chat = await ChatDriver.create(client, agent)
    const offered = async (typed: string, line?: number) =>
      (await chat.call('complete', { typed, line })).map(({ insert }) => insert)

    await test.step('completion needs no running CLI', async () => {
      expect(await chat.call('complete', { typed: '/' })).toEqual(
        expect.arrayContaining([
          { insert: '/fix', from: 0, detail: 'Fix a bug' },
          { insert: '/sweep', from: 0, detail: 'Sweep up' },
          { insert: '/polish', from: 0, detail: 'Make it shine' },
        ]),
      )
      expect(await offered('/perm')).toContain('/perm')
      expect(await offered('/ops:')).toEqual(['/ops:ship'])
      expect(await offered('/lea')).toEqual(['/clear'])
      expect(await offered('/context gree')).toEqual(['src/greet.js'])
      expect(await offered('permission_mode: ac', 2)).toEqual(['acceptEdits'])
      const item = chat.text.split('\n').indexOf('permissions_allow:') + 2
      expect(await offered('  - Bash(gi', item)).toEqual(['Bash(git:*)'])
      expect(await offered('agent: c', 1000)).toEqual([])
      expect((await machine.vibeward('status')).stdout).not.toContain(chat.path)
    })

    await test.step('commands are filled in, and the transcript keeps what was typed', async () => {
      await chat.send('/deny Read(.env)')
      await expect(chat.send('/fix')).rejects.toThrow('/fix takes arguments')
      await expect(chat.send('/leak')).rejects.toThrow('outside the project')
      await chat.turn('/fix greet(a b) $&{{1}}')
      const { prompt, raw } = model.last('Mend')
      expect(prompt).toContain('Mend $&{{1}} in greet(a b). All: greet(a b) $&{{1}}.')
      expect(raw).toContain('Helo, ')
      expect(raw).not.toMatch(/SECRET-MARK|OUTSIDE-MARK/)
      expect(chat.text).toContain('\n/fix greet(a b) $&{{1}}\n')
      expect(chat.text).not.toContain('Mend')
      await chat.turn('/sweep twice')
      expect(model.last('Sweep').prompt).toBe('Sweep the floor\n\ntwice')
      await chat.turn('/ops:ship v2')
      expect(model.requests.at(-1)?.prompt).toBe('Release v2')
      await chat.turn('/polish')
      expect(model.requests.at(-1)?.raw).toContain('SKILL-MARK')

      machine.write(`${skills}/later/SKILL.md`, '---\nname: later\ndescription: New\n---\nLATER-MARK')
      await client.call('chats.command', { projectId: client.projectId, name: 'reload-commands' })
      await chat.turn('/later')
      expect(chat.turns.at(-1).cost ?? 0).toBeCloseTo(chat.turns[0].cost ?? 0, 8)
      expect(model.requests.at(-1)?.raw).toMatch(/SKILL-MARK.*LATER-MARK/s)
    })
  })
}
