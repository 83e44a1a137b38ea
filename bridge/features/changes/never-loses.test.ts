import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { realPath } from '../../base/paths'
import { changingChat } from '../../../e2e/support/changing-chat'

// Every line is written once, and starts with its author: P for the person, A for the agent.

const names = [
  'plain.txt',
  'ignored.txt',
  'a.ipynb',
  'crlf.bat',
  'lib/inner.txt',
  'link',
  'new/deep.txt',
  '.env',
]
const setUp = String.raw`
  lines() { seq -f "P $1 %g" 12; }
  git config filter.strip.clean "sed '/[02468]$/d'"; git config core.safecrlf false
  printf '*.ipynb filter=strip\n*.bat text eol=crlf\n' > .gitattributes; printf 'ignored.txt\n.env\n' > .gitignore
  git init -q ../lib; (cd ../lib; lines inner > inner.txt; git add -A; git commit -qm Start)
  git submodule -q add ../lib lib
  for name in plain.txt ignored.txt a.ipynb target.txt .env; do lines $name > $name; done
  lines crlf | sed 's/$/\r/' > crlf.bat; ln -s target.txt link; git add -A; git commit -qm Start
  cp -a . ../start`

const changesOf = (files: string[], lastLine: number) =>
  fc.record({
    file: fc.constantFrom(...files),
    how: fc.constantFrom('insert', 'insert', 'replace', 'replace', 'cut', 'overwrite', 'delete', 'rename'),
    at: fc.nat(lastLine),
  })
type Change = ReturnType<typeof changesOf> extends fc.Arbitrary<infer Value> ? Value : never
const by = fc.constantFrom(
  'tool',
  'command',
  'command',
  'person',
  'person',
  'editor in a command',
  'ignore rules',
)
const act = fc.constantFrom('save', 'turn', 'file', 'hunk', 'undo', 'undo hunk', 'rewind')
const storyOf = (change: fc.Arbitrary<Change>, mostTurns: number, mostCalls: number) =>
  fc.array(
    fc.record({
      during: fc.array(fc.record({ by, change }), { minLength: 1, maxLength: mostCalls }),
      after: fc.array(fc.record({ act, change }), { maxLength: 5 }),
    }),
    { minLength: 1, maxLength: mostTurns },
  )
// Long turns over every kind of file, or short ones that keep coming back to the same lines.
const story = fc.oneof(
  storyOf(changesOf(names, 14), 3, 8),
  storyOf(changesOf(['plain.txt', 'plain.txt', 'new/deep.txt'], 3), 5, 2),
)

test("no revert, rewind or undo loses a line of the person's, and none keeps quiet about what it leaves", async () => {
  const { root, shell, write, newChat, kernel } = await changingChat(setUp)
  const filesUnder = (folder: string): string[] =>
    readdirSync(folder)
      .filter((name) => name !== '.git' && name !== '.vibing')
      .map((name) => join(folder, name))
      .flatMap((path) => (lstatSync(path).isDirectory() ? filesUnder(path) : path))
  const contentOf = (path: string) =>
    lstatSync(path).isFile() ? readFileSync(path, 'utf8') : readlinkSync(path)
  const tree = () => Object.fromEntries(filesUnder(root).map((path) => [path, contentOf(path)]))
  const linesBy = (author: string) =>
    Object.values(tree()).flatMap((text) => text.split(/(?<=\n)/).filter((line) => line.startsWith(author)))
  const linesAt = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8').split(/(?<=\n)/) : [])
  let written = 0

  /** Gives the paths that it wrote. */
  function apply(author: 'P' | 'A', { file, how, at }: Change): string[] {
    const [path, line] = [join(root, file), `${author} ${++written}${file === 'crlf.bat' ? '\r' : ''}\n`]
    const real = realPath(path)!
    const lines = linesAt(path)
    if (how === 'delete') rmSync(path, { force: true })
    else if (how === 'rename' && author === 'A' && existsSync(path)) renameSync(path, `${path}.${written}`)
    else if (how === 'overwrite') write(real, line)
    else write(real, lines.toSpliced(at, how === 'insert' ? 0 : 1, how === 'cut' ? '' : line).join(''))
    return how === 'delete' ? [path] : [real]
  }

  const property = fc.asyncProperty(story, fc.boolean(), async (turns, personIsAway) => {
    for (const path of filesUnder(root)) rmSync(path)
    shell('tar -C ../start --exclude=.git -c . | tar -x')
    const start = tree()
    const { turn, run } = await newChat()
    /** The person's lines that neither they nor the agent have taken out. */
    const owed = new Set(linesBy('P'))
    /** Lines that were taken out on purpose. A revert may remove the copy that a moved file still has of one. */
    const dropped = new Set<string>()
    /** Undoing the revert of one file redoes the agent's change there, without the file that it moved the lines to. */
    const moved = new Set<string>()
    function edit(author: 'P' | 'A', what: Change): string[] {
      if (author === 'P' && personIsAway) return []
      const before = linesBy('P')
      if (what.how === 'rename' && author === 'A')
        for (const line of linesAt(join(root, what.file))) moved.add(line)
      const paths = apply(author, what)
      const now = linesBy('P')
      const copies = (line: string, lines: string[]) => lines.filter((each) => each === line).length
      for (const line of before.filter((each) => copies(each, now) < copies(each, before))) {
        owed.delete(line)
        if (author === 'P' || now.includes(line)) dropped.add(line)
      }
      for (const line of now) if (!before.includes(line)) owed.add(line)
      return paths
    }
    let wasToldOfMix = false
    /** A file that a turn made stays if it is renamed afterwards, and undoing an older turn's revert may do that. */
    let mayHaveRenamed = false
    async function attempt(name: string, argument: object) {
      const present = linesBy('P')
      const before = name === 'unrevert' ? [] : present.filter((line) => !dropped.has(line))
      const result = await run(name, { ...argument, commands: 'revert' }).catch((error: Error) => {
        expect(error.message).toMatch(/^Nothing |already\.$|has no hunk/)
        return { message: error.message, markdown: undefined }
      })
      // Nobody edits while a revert runs.
      expect(`${result.message}${result.markdown}`).not.toContain('just now')
      wasToldOfMix ||= `${result.message}${result.markdown}`.includes('you edited during the turn')
      const now = new Set(linesBy('P'))
      if (name === 'unrevert') {
        for (const line of moved) if (!now.has(line)) owed.delete(line)
        // What an undo brings back is the agent's copy.
        for (const line of now) if (!present.includes(line)) dropped.add(line)
      }
      expect([...owed, ...before].filter((line) => !now.has(line))).toEqual([])
      return result
    }

    const done: Awaited<ReturnType<typeof turn>>[] = []
    const rewind = (at: number) => attempt('rewind', { turn: done[at]!.key, what: 'code' })
    for (const { during, after } of turns) {
      const made = await turn(async (agent) => {
        const command = (work: () => unknown) => agent.use('Bash', { command: 'make' }, work)
        for (const { by, change } of during) {
          if (by === 'person') edit('P', change)
          else if (by === 'ignore rules')
            await command(() => write('.gitignore', `${change.file}\nA ${++written}\n`))
          else if (by === 'editor in a command')
            await command(() => kernel.callChanges.watch.personWrote(edit('P', change), { byEditor: true }))
          else if (by === 'command' || ['delete', 'rename'].includes(change.how))
            await command(() => edit('A', change))
          else await agent.use('Edit', { file_path: join(root, change.file) }, () => edit('A', change))
        }
      })
      done.push(made)
      for (const { act, change } of after) {
        const { patch, files } = done[change.at % done.length]!
        const file = files[change.at % files.length]?.path
        const hunk = act.endsWith('hunk') ? change.at % 2 : undefined
        if (act === 'save') edit('P', change)
        else if (act === 'rewind') await rewind(change.at % done.length)
        else if (patch) {
          mayHaveRenamed ||= act.startsWith('undo') && patch !== made.patch && files.some(({ from }) => from)
          const part = act === 'turn' || act === 'undo' ? {} : { file, hunk }
          await attempt(act.startsWith('undo') ? 'unrevert' : 'revert', { patch, ...part })
        }
      }
    }

    const { message } = await rewind(0)
    const acts = turns.flatMap(({ after }) => after.map(({ act }) => act))
    if (personIsAway && acts.every((act) => act === 'save' || act === 'rewind'))
      expect(message).not.toMatch(/left unchanged/i)
    if (wasToldOfMix || mayHaveRenamed || /left unchanged/i.test(message ?? '')) return
    expect(linesBy('A')).toEqual([])
    if (personIsAway) expect(tree()).toEqual(start)
  })
  await fc.assert(property, { seed: 13, numRuns: 40 })
})
