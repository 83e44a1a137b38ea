import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scanProject } from './scan-project'

function project(files: Record<string, string | Buffer>, links: Record<string, string> = {}): string {
  const scratch = mkdtempSync(join(tmpdir(), 'vibeward-scan-'))
  onTestFinished(() => rmSync(scratch, { recursive: true }))
  const place = (path: string) => {
    mkdirSync(dirname(join(scratch, 'project', path)), { recursive: true })
    return join(scratch, 'project', path)
  }
  for (const [path, content] of Object.entries(files)) writeFileSync(place(path), content)
  for (const [path, target] of Object.entries(links)) symlinkSync(target, place(path))
  return join(scratch, 'project')
}

test('tool folders are read even if git ignores them or they are links; other ignored files are not', async () => {
  const root = project(
    {
      '.gitignore': '.cursor/\nCLAUDE.md\ndocs/private/\n',
      '.cursor/rules/a.mdc': 'A',
      'CLAUDE.md': 'B',
      'docs/private/c.md': 'C',
      'shared/rules/d.md': 'D',
      'shared/e.md': 'E',
    },
    {
      '.claude/rules': '../shared/rules',
      '.cursor/rules/e.mdc': '../../shared/e.md',
      'GEMINI.md': 'CLAUDE.md',
    },
  )
  const { items, unreadable } = await scanProject(root)
  expect(unreadable).toEqual([])
  expect(items.map(({ source, copies }) => [source, ...copies])).toEqual([
    ['.claude/rules/d.md'],
    ['.cursor/rules/a.mdc'],
    ['.cursor/rules/e.mdc'],
    ['CLAUDE.md', 'GEMINI.md'],
  ])
})

test('every file that cannot be read is listed once, with the reason', async () => {
  const root = project(
    {
      '../outside/secret.md': 'Secret',
      'docs/good.md': 'Good',
      'docs/latin.md': Buffer.from('café', 'latin1'),
      'docs/wide.md': Buffer.from('wide', 'utf16le'),
      'docs/huge.md': 'a'.repeat(6 << 20),
    },
    {
      'AGENTS.md': '../outside/secret.md',
      'docs/loop.md': 'loop.md',
      'docs/shared': '../../outside',
      '.cursor/rules': '../../outside',
      '.clinerules/again': '..',
      '.claude/rules/gone.md': 'nowhere.md',
      'src/unrelated': 'nowhere',
    },
  )
  execFileSync('mkfifo', [join(root, 'CLAUDE.md')])
  const { items, unreadable } = await scanProject(root)
  expect(items.map(({ source }) => source)).toEqual(['docs/good.md'])
  expect(unreadable.map(({ source, reason }) => `${source}: ${reason}`).sort()).toEqual([
    '.claude/rules/gone.md: .claude/rules/gone.md is a link that leads nowhere.',
    '.clinerules/again: .clinerules/again is a link that loops.',
    '.cursor/rules: .cursor/rules lies outside the project.',
    'AGENTS.md: AGENTS.md lies outside the project.',
    'CLAUDE.md: It is not a plain file.',
    'docs/huge.md: It is 6.0 MB. The limit is 5 MB.',
    'docs/latin.md: It is not UTF-8 text. Save it as UTF-8.',
    'docs/loop.md: docs/loop.md is a link that leads nowhere.',
    'docs/shared: docs/shared lies outside the project.',
    'docs/wide.md: It is not UTF-8 text. Save it as UTF-8.',
  ])
})

test('a long scan reports progress and can be cancelled', async () => {
  const page = 'Some words about src/a.ts.\n'.repeat(400)
  const root = project(
    Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`docs/${at}.md`, page + at])),
  )
  const stop = new AbortController()
  const reads: number[] = []
  const onProgress = ({ read }: { read: number }) => {
    reads.push(read)
    stop.abort()
  }
  await expect(scanProject(root, { signal: stop.signal, onProgress })).rejects.toThrow(/abort/)
  expect(reads).toHaveLength(1)
  expect(reads[0]).toBeLessThan(600)
})

test('a second scan gives the same items if nothing changed, and sees every kind of change', async () => {
  const root = project({
    'CLAUDE.md': 'See @notes.md',
    'notes.md': 'In src/a/b.ts',
    'docs/a.md': Buffer.of(0xff),
  })
  const scanned = async () => (await scanProject(root)).items
  const first = await scanned()
  expect((await scanned())[0]).toBe(first[0])

  writeFileSync(join(root, 'notes.md'), 'Included')
  expect(await scanned()).toMatchObject([{}, { content: 'Included' }])
  writeFileSync(join(root, 'docs/a.md'), 'Mended, in lib/b.ts')
  expect((await scanned()).at(-1)).toMatchObject({ content: 'Mended, in lib/b.ts', mentions: [] })
  mkdirSync(join(root, 'lib'))
  writeFileSync(join(root, 'lib/b.ts'), '')
  expect((await scanned()).at(-1)).toMatchObject({ mentions: ['lib/b.ts'] })
})

test('a project that uses several tools at once gives each rule, decision and task once', async () => {
  const rule = '# Money\n\nKeep every price in whole cents.\n'
  const decision = (title: string, status: string) =>
    `# ${title}\n\n## Status\n\n${status}\n\n## Decision\n\nWe use ${title}.\n`
  const subtasks = ['done', 'pending'].map((status, at) => ({ id: at + 1, title: `Step ${at + 1}`, status }))
  const { items, unreadable } = await scanProject(
    project({
      'src/price.ts': '',
      '.claude/rules/money.md': `---\npaths: ['src/**']\n---\n${rule}`,
      '.cursor/rules/money.mdc': `---\nglobs: src/**\n---\n${rule}`,
      '.github/instructions/money.instructions.md': `---\napplyTo: 'src/**'\n---\n${rule}`,
      'docs/adr/0001-files.md': decision('Files', 'Superseded by [2](0002-sqlite.md)'),
      'docs/adr/0002-sqlite.md': decision('SQLite', 'Accepted'),
      '.taskmaster/tasks/tasks.json': JSON.stringify({
        master: { tasks: [{ id: 1, title: 'Add refunds', status: 'in-progress', subtasks }] },
      }),
    }),
  )
  const ofKind = (wanted: string) => items.filter(({ kind }) => kind === wanted)
  expect(unreadable).toEqual([])
  expect(ofKind('rule')).toMatchObject([{ globs: ['src/**'], copies: { length: 2 } }])
  expect(ofKind('standard')).toMatchObject([{ active: false }, { active: true }])
  expect(ofKind('ticket')).toMatchObject([
    { status: 'in_progress', criteria: [{ done: true }, { done: false }] },
  ])
})
