import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { readDraft, writeDraft } from '#core/chat/edits'
import { ChatFile } from './chat-file'

vi.mock('node:timers/promises', { spy: true })

const clean =
  '---\nvibing.nvim: true\nmodel: sonnet\n---\n\n## User <!-- 2027-01-02 10:00:00 -->\n\nHi é\n\n## Assistant\nHello\n\n## User <!-- unsent -->\n\n'

function open(content: string | Buffer, streaming = false) {
  const folder = mkdtempSync(join(tmpdir(), 'chat-file-'))
  const path = join(folder, 'chat.md')
  writeFileSync(path, content)
  let file: ChatFile | undefined
  onTestFinished(async () => {
    await file?.save().catch(() => {})
    rmSync(folder, { recursive: true })
  })
  const get = () => (file ??= new ChatFile(path, join(folder, 'rescue/unsaved.md'), () => streaming))
  return { folder, path, get, disk: () => readFileSync(get().path, 'utf8') }
}

const type = (file: ChatFile, text: string) => file.edit(writeDraft(file.document, text), 'person')

test.each([
  ['a BOM', `\ufeff${clean}`, `\ufeff${clean}next\n`],
  ['CRLF', clean.replaceAll('\n', '\r\n'), `${clean}next\n`.replaceAll('\n', '\r\n')],
  ['CR', clean.replaceAll('\n', '\r'), `${clean}next\n`.replaceAll('\n', '\r')],
  ['mixed endings', clean.replace('true\n', 'true\r\n'), `${clean}next\n`.replace('true\n', 'true\r\n')],
  ['no final newline', clean.trimEnd(), `${clean}next\n`],
  ['no unsent section', clean.slice(0, clean.lastIndexOf('\n\n## User')), `${clean}next\n`],
])('a file with %s is read like a clean one and saved as it was', async (_, content, expected) => {
  const { get, disk } = open(content)
  expect(get().frontmatter.text('model')).toBe('sonnet')
  expect(get().document.message(get().document.section(0))).toBe('Hi é')
  await get().save()
  expect(disk()).toBe(content)
  type(get(), 'next')
  await get().save()
  expect(disk()).toBe(expected)
})

test.each([
  [Buffer.from(clean, 'latin1'), 'not valid UTF-8'],
  [clean.replace('model', 'vibeward_format: 2\nmodel'), 'newer Vibeward'],
  [
    clean.replace('model: sonnet', '<<<<<<< HEAD\nmodel: a\n=======\nmodel: b\n>>>>>>> x'),
    'conflict markers',
  ],
  [clean.replace('sonnet\n---', 'sonnet'), 'no closing ---'],
])('a file that cannot be read safely is refused with the cause (%#)', (content, cause) => {
  expect(open(content).get).toThrow(cause)
})

test('a file over the limit is refused without being read', () => {
  const { path, get } = open(clean)
  truncateSync(path, 101 * 2 ** 20)
  expect(get).toThrow('The limit is 100 MB')
})

test('a change on disk that nobody noticed is merged by the save', async () => {
  const { path, get, disk } = open(clean)
  type(get(), 'mine')
  writeFileSync(path, clean.replace('Hello', 'Hello, edited'))
  await get().save()
  expect(disk()).toBe(`${clean.replace('Hello', 'Hello, edited')}mine\n`)
})

test('an editor that read the file a few saves ago does not undo a streaming reply', async () => {
  const { path, get, disk } = open(clean, true)
  get().edit({ from: clean.indexOf('Hello') + 5, insert: ' and a long streamed continuation' })
  await get().save()
  writeFileSync(path, clean.replace('sonnet', 'opus'))
  get().checkDisk()
  await get().save()
  expect(disk()).toBe(
    clean.replace('sonnet', 'opus').replace('Hello', 'Hello and a long streamed continuation'),
  )
})

test('a rename is followed, and a deleted file comes back only with the next edit', async () => {
  const { folder, path, get, disk } = open(clean)
  get()
  renameSync(path, join(folder, 'renamed.md'))
  get().checkDisk()
  expect(get().path).toBe(join(folder, 'renamed.md'))
  rmSync(get().path)
  get().checkDisk()
  expect(get().problem).toContain('was deleted')
  type(get(), 'more')
  await get().save()
  expect([disk(), get().problem]).toEqual([`${clean}more\n`, undefined])
})

test('an editor that empties the file, and fills it during a save, loses nothing', async () => {
  const { path, get, disk } = open(clean)
  type(get(), 'next')
  const descriptor = openSync(path, 'w')
  onTestFinished(() => closeSync(descriptor))
  vi.mocked(delay).mockImplementationOnce(async () => writeFileSync(descriptor, clean.replace('Hi', 'Bye')))
  await get().save()
  expect(disk()).toBe(`${clean.replace('Hi', 'Bye')}next\n`)
})

test('a file that stays empty is written again', async () => {
  const { path, get, disk } = open(clean)
  type(get(), 'next')
  truncateSync(path)
  await get().save()
  expect(disk()).toBe(`${clean}next\n`)
})

test('bytes that became unreadable on disk are not overwritten, and the chat is kept elsewhere', async () => {
  const { folder, path, get } = open(clean)
  type(get(), 'precious')
  writeFileSync(path, Buffer.from([0xff, 0xfe, 0x41]))
  await expect(get().save()).rejects.toThrow('A copy is at')
  expect([...readFileSync(path)]).toEqual([0xff, 0xfe, 0x41])
  expect(readFileSync(join(folder, 'rescue/unsaved.md'), 'utf8')).toContain('precious')
})

test('a save that fails is made good by a later one', async () => {
  const { folder, get, disk } = open(clean)
  const blocker = join(folder, '.chat.md.saving')
  mkdirSync(join(blocker, 'x'), { recursive: true })
  type(get(), 'precious')
  await expect(get().save()).rejects.toThrow('could not be saved')
  rmSync(blocker, { recursive: true })
  await get().save()
  expect([readDraft(get().document).text, disk().includes('precious'), get().problem]).toEqual([
    'precious',
    true,
    undefined,
  ])
})

test('what could not be saved is merged, once, with what the file has come to hold', async () => {
  const { folder, path, get, disk } = open(clean)
  const [blocker, rescue] = [join(folder, '.chat.md.saving'), join(folder, 'copied/unsaved.md')]
  mkdirSync(join(blocker, 'x'), { recursive: true })
  type(get(), 'precious')
  await expect(get().save()).rejects.toThrow('A copy is at')
  renameSync(join(folder, 'rescue'), join(folder, 'copied'))
  rmSync(blocker, { recursive: true })
  writeFileSync(path, clean.replace('Hello', 'Hello, edited'))
  for (const _ of ['next start', 'the one after']) {
    await new ChatFile(path, rescue, () => false).save()
    expect(disk()).toBe(`${clean.replace('Hello', 'Hello, edited')}precious\n`)
  }
})
