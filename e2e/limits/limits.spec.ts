import { once } from 'node:events'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { limits } from '#core/protocol/limits'
import { inTime, MB, test, writeHuge } from './capped-bridge'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect } from '../support/fixtures'
import { connectMcp } from '../support/mcp-client'
import { gate, say } from '../support/script'

test(
  'past each limit comes a refusal that names it, in bounded time and memory',
  { tag: '@slow' },
  async ({ machine, client, neovim }) => {
    const project = { projectId: client.projectId }
    const chat = await ChatDriver.create(client)
    const past = (limit: number) => 'x'.repeat(limit + 1)
    const refused = (name: string, attempt: () => Promise<unknown>, words: string) =>
      inTime(name, () => expect(attempt()).rejects.toThrow(words))

    await refused(
      'a message',
      () => chat.send('x\n'.repeat(20 * MB)),
      'This message is 40.0 MB. The limit is 5 MB.',
    )
    await refused(
      'a draft',
      () => chat.call('draft', { base: '', text: past(limits.messageBytes) }),
      'The limit is 5 MB.',
    )
    const dataUrl = `data:image/png;base64,${Buffer.from(past(limits.imageBytes)).toString('base64')}`
    await refused(
      'an image',
      () => chat.call('attachImage', { dataUrl }),
      'This image is 5.1 MB. The limit is 5 MB.',
    )
    const node = { id: 'n', name: '', type: 'spec', scopeLevel: 'project', scopeName: '', content: past(MB) }
    await refused(
      'VC Copilot',
      () => client.call('copilot.suggest', { ...project, node, instruction: '' }),
      'The limit is 0.1 MB.',
    )

    writeHuge(machine, '.vibing/chat/huge.md', chatFile())
    await refused(
      'a chat file',
      () => ChatDriver.open(client, '.vibing/chat/huge.md'),
      'huge.md is 1500.0 MB. The limit is 100 MB.',
    )

    await inTime('links in that file', async () =>
      expect((await chat.command('set-title', 'Limits')).message).toMatch(/huge.md were not updated.*100 MB/),
    )
    const copies = readdirSync(join(machine.data, 'chat-copies', client.projectId, '.vibing/chat'))
    expect(copies).toEqual([expect.stringContaining('Limits')])

    await inTime('the project prompt', async () => {
      writeHuge(machine, '.vibing/system-prompt.md', 'Be brief. '.repeat(1000))
      await chat.call('watch')
      expect(chat.state.warnings).toEqual([expect.stringContaining('first 8 KiB')])
      rmSync(join(machine.project, '.vibing/system-prompt.md'))
    })

    await inTime('files to import, code and context', async () => {
      for (const path of ['docs/huge.md', '.taskmaster/tasks/tasks.json', 'src/huge.js'])
        writeHuge(machine, path)
      const { unreadable } = await client.call('import.scan', project)
      expect(JSON.stringify(unreadable)).toMatch(/tasks\.json[^}]*The limit is 30 MB/)
      expect(JSON.stringify(unreadable)).toMatch(/huge\.md[^}]*The limit is 5 MB/)
      const { outline } = await client.call('topology.outline', project)
      expect(outline.unparsed).toEqual([['src/huge.js', 'The file is 1500.0 MB. The limit is 2 MB.']])
      await chat.command('context', 'src/huge.js:L1-L2')
    })

    await inTime('entries in the context', async () => {
      for (let at = 1; at <= limits.contextEntries; at++) machine.write(`notes/${at}.txt`, 'x')
      for (let at = 1; at < limits.contextEntries; at++) await chat.command('context', `notes/${at}.txt`)
      await expect(chat.command('context', 'notes/100.txt')).rejects.toThrow(
        '100 entries, which is the limit',
      )
    })

    await inTime('a selection', async () => {
      machine.write('wide.txt', past(limits.contextBytes))
      const editor = await neovim()
      await editor.command(`VibingChat ${chat.path}`)
      await editor.holds('unsent')
      await editor.command('new wide.txt | 1VibingContext')
      await editor.notified('The limit is 0.25 MB.')
    })

    await inTime('a proposal', async () => {
      const mcp = await connectMcp(machine)
      const answer = mcp.call('vibeless_propose', { name: 'Long', type: 'rule', content: past(MB) })
      expect(await answer.catch(String)).toContain('32 KB at most')
      await mcp.close()
    })

    await inTime("a plugin's code", async () => {
      machine.write('.vibing/plugins/big/.claude-plugin/plugin.json', '{"name": "big"}')
      machine.write('.vibing/plugins/big/.mcp.json', '{"db": {"command": "node", "args": ["server.js"]}}')
      writeHuge(machine, '.vibing/plugins/big/server.js')
      expect((await ChatDriver.create(client)).state.warnings.join()).toContain('The limit is 200 MB.')
    })

    await inTime('a frame', async () => {
      client.socket.send(past(limits.frameBytes))
      await once(client.socket, 'close')
      await client.reconnect()
    })
  },
)

test(
  'a tab or Neovim that stops reading holds up no turn, and catches up',
  { tag: '@slow' },
  async ({ machine, client, neovim }) => {
    const chat = await ChatDriver.create(client)
    const stalled = await AppClient.pair(await machine.pairingLink())
    await ChatDriver.open(stalled, chat.id)
    const editor = await neovim()
    await editor.command(`VibingChat ${chat.path}`)
    await editor.holds('unsent')
    const held = gate()
    machine.model.on('Go', say(...Array(100).fill('Some more words.\n'.repeat(100)), held.wait, 'The end.'))

    stalled.socket.pause()
    editor.process.kill('SIGSTOP')
    try {
      await chat.send('Go')
      await held.reached
      // Each edit of a queued message goes to every view whole: far more than may wait for one.
      await chat.send('Queued', { messageId: 'queued' })
      for (let at = 0; at < 50; at++)
        await chat.call('editQueued', { messageId: 'queued', text: String(at).padEnd(MB) })
      await chat.call('editQueued', { messageId: 'queued', text: '' })
      held.open()
      await chat.idle()
      expect(machine.read(chat.path)).toContain('The end.')
    } finally {
      editor.process.kill('SIGCONT')
    }

    await editor.holds('### Tokens')
    expect(await editor.text()).toBe(chat.text)
    stalled.socket.resume()
    await once(stalled.socket, 'close')
    await stalled.reconnect()
    expect((await ChatDriver.open(stalled, chat.id)).text).toBe(chat.text)
  },
)
