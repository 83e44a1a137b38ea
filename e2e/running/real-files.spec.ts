import { mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'

const latin1 = (text: string) => Buffer.from(text, 'latin1')
const conflict = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n'

test('files as people save them give the clean result, or a message that names the cause', async ({
  machine,
}) => {
  const root = join(machine.root, 'Café du coin (ancien)')
  const clean = chatFile({ fields: 'model: opus', question: 'Crème?' })
  const readable = {
    'BOM et CRLF.MD': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
    'old mac.md': clean.replaceAll('\n', '\r'),
    'Crème.md': `\n${clean.replace('model: ', 'Model:\t').trimEnd()}`,
  }
  const refused = {
    'latin.md': [latin1(clean), 'not valid UTF-8'],
    'wide.md': [Buffer.from(clean.replace('è', 'e'), 'utf16le'), 'not valid UTF-8'],
    'merged.md': [clean.replace('model', `${conflict}model`), 'conflict markers'],
  } as const
  const files = {
    '.vibing/system-prompt.MD': latin1('Café'),
    '.claude/commands/latin.md': latin1('Café'),
    '.claude/commands/merged.md': conflict,
    '.cursor/rules/Règle un.MDC': '\ufeff---\r\nglobs: *.ts\r\n---\r\nBe brief.',
    '.cursor/rules/latin.mdc': latin1('Café'),
    'openspec/changes/a/tasks.md': '-\u00a0[\u00a0]\u00a01.1 Pasted from a page\n',
    'spec-map/README.MD': '---\rformat: 1\r---\r',
    'spec-map/nodes/merged.md': conflict,
  }
  for (const [path, content] of Object.entries(files)) machine.write(path, content)
  for (const [name, content] of Object.entries(readable)) machine.write(`.vibing/chat/${name}`, content)
  for (const [name, [content]] of Object.entries(refused)) machine.write(`.vibing/chat/${name}`, content)
  const loops =
    `.vibing/chat/loop.md .vibing/plugins/loop .claude/commands/loop.md .claude/skills .claude/settings.json
    .cursor/rules/loop.mdc CLAUDE.md .gitignore spec-map/nodes/loop.md src/loop.js`.split(/\s+/)
  for (const [path, target] of [...loops.map((loop) => [loop, loop.split('/').at(-1)!]), ['docs/up', '..']]) {
    mkdirSync(dirname(join(machine.project, path)), { recursive: true })
    symlinkSync(target, join(machine.project, path))
  }
  machine.write('.vibing/plugins/sound/.claude-plugin/plugin.json', '\ufeff{"name": "sound"}\r\n')
  machine.write('.vibing/plugins/sound/skills/tidy/SKILL.md', 'Tidy up.')
  renameSync(machine.project, root)
  mkdirSync(machine.project)
  await machine.vibeward('trust', root)
  const client = await AppClient.pair(await machine.startBridge(root))
  const { projectId } = client

  for (const name of Object.keys(readable)) {
    const { state, text } = await ChatDriver.open(client, `.vibing/chat/${name}`)
    expect([state.model, state.preview, text.includes('\r')]).toEqual(['opus', 'Crème?', false])
  }
  for (const [name, [content, cause]] of Object.entries(refused)) {
    await expect(ChatDriver.open(client, `.vibing/chat/${name}`)).rejects.toThrow(cause)
    expect(readFileSync(join(root, '.vibing/chat', name))).toEqual(Buffer.from(content))
  }

  const chat = await ChatDriver.open(client, '.vibing/chat/BOM et CRLF.MD')
  await chat.call('draft', { base: '', text: 'Encore' })
  expect(machine.read(join(root, chat.path))).toMatch(/^\ufeff(.*\r\n)+Encore(\r\n)*$/)
  expect(chat.state.warnings.join('\n')).toMatch(/system-prompt.md is not used. It is not UTF-8/)
  for (const [name, cause] of Object.entries({
    latin: 'not UTF-8',
    merged: 'conflict markers',
    loop: 'leads nowhere',
  }))
    await expect(chat.send(`/${name}`)).rejects.toThrow(cause)
  expect(JSON.stringify(await chat.call('complete', { typed: '/' }))).toContain('sound:tidy')

  const { items, unreadable } = await client.call('import.scan', { projectId })
  expect(items).toContainEqual(
    expect.objectContaining({ source: '.cursor/rules/Règle un.MDC', globs: ['**/*.ts'] }),
  )
  expect(items).toContainEqual(expect.objectContaining({ kind: 'ticket', status: 'todo' }))
  expect(Object.fromEntries(unreadable.map(({ source, reason }: any) => [source, reason]))).toMatchObject({
    '.cursor/rules/latin.mdc': expect.stringContaining('not UTF-8'),
    '.cursor/rules/loop.mdc': expect.stringContaining('link'),
    'CLAUDE.md': expect.stringContaining('link'),
  })
  expect(JSON.stringify(await client.call('review.list', { projectId }))).toContain('conflict markers')
  expect((await client.call('topology.outline', { projectId })).outline.files).toContain('src/greet.js')
  expect((await machine.vibeward('backup', '../backup.tar.gz')).stdout).toContain('6 chats')
})
