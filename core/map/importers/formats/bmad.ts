import { z } from 'zod'
import { checkboxesOf, listItemsOf } from '../checkboxes'
import { readYaml } from '../data-files'
import { nameOf, readDocument } from '../documents'
import type { Format } from '../format'
import { shortName } from '../item-text'
import { cutSection, withoutComments } from '../markdown'
import { offerPhase, offerTicket, type OfferedItem, type WorkStatus } from '../offer'
import { fileNameOf, folderOf, stemOf } from '../paths'
import type { SourceTree } from '../source-tree'
import { statusFromWord, statusLineOf } from '../statuses'
import { docs } from './docs'

const storyFolder = /(^|\/)(stories|(implementation|sprint)-artifacts)\//i
/** `1.2.story.md`, `story-1.2-login.md` and `1-2-login.md`, but not a date. */
const storyName = /^(?:story[-_ ]?)?(\d{1,3})[.-](\d+[a-z]?)(?![a-z\d])/i
const sprintFile = /(^|\/)sprint-status\.ya?ml$/i
const output = /(^|\/)_bmad-output\/.+\.md$/i
const Sprint = z.object({ development_status: z.record(z.string(), z.unknown()).nullish() }).nullish()

const isStory = (path: string) =>
  /\.story\.md$/i.test(path) ||
  (/\.md$/i.test(path) && storyFolder.test(path) && storyName.test(fileNameOf(path)))

/** Epics are phases, stories are tickets, and the planning documents are reference. */
export const bmad: Format = {
  evenIfIgnored: ['_bmad-output'],
  owns: (path) => isStory(path) || sprintFile.test(path) || output.test(path),
  read(path, tree) {
    if (sprintFile.test(path)) return unwrittenStories(path, tree)
    if (isStory(path)) return readStory(path, tree)
    if (/^project-context$/i.test(stemOf(path))) return readDocument(path, tree, { name: 'Project context' })
    return docs
      .read(path, tree)
      .map((item) => (isOfDoneEpics(item, tree) ? { ...item, history: true } : item))
  },
}

/** A story keeps its key when its file is first written, or renamed. */
function placeOf(path: string, name: string) {
  const root = path.slice(0, path.search(storyFolder) + 1) || `${folderOf(path)}/`
  const [, epic, story] = storyName.exec(name) ?? []
  const number = epic && `${epic}.${story}`
  return {
    number,
    key: `${root}#story:${number?.toLowerCase() ?? name}`,
    phase: offerPhase({
      source: folderOf(path),
      key: `${root}#epic:${epic ?? ''}`,
      name: epic ? `Epic ${epic}` : 'Stories',
    }),
  }
}

function sprintIn(path: string, tree: SourceTree): [name: string, status: string][] {
  const entries = Object.entries(readYaml(tree.text(path), Sprint)?.development_status ?? {})
  return entries.flatMap(([name, status]) => (typeof status === 'string' ? [[name, status]] : []))
}

/** By the key of the story, or as `epic-3`. */
function sprintStatuses(tree: SourceTree): Map<string, WorkStatus | undefined> {
  return new Map(
    tree.paths
      .filter((path) => sprintFile.test(path))
      .flatMap((path) =>
        (tree.attempt(path, () => sprintIn(path, tree)) ?? []).map(
          ([name, status]) =>
            [storyName.test(name) ? placeOf(path, name).key : name, statusFromWord(status)] as const,
        ),
      ),
  )
}

/** The first file of each number. Another with that number is told apart by its name. */
function storyFiles(tree: SourceTree): Map<string, string> {
  const paths = tree.paths.filter(isStory).sort().reverse()
  return new Map(paths.map((path) => [placeOf(path, stemOf(path)).key, path]))
}

function readStory(source: string, tree: SourceTree): OfferedItem[] {
  const file = tree.markdown(source)
  const body = withoutComments(file.body)
  if (body === '') return []
  const { key, phase } = placeOf(source, stemOf(source))
  const isFirst = tree.once(storyFiles).get(key) === source
  const boxes = checkboxesOf(body)
  const status =
    // The sprint's file comes first, since a story's own status line is often left at "review".
    tree.once(sprintStatuses).get(key) ??
    statusFromWord(statusLineOf(file)) ??
    (boxes.length > 0 && boxes.every((box) => box.status === 'done') ? 'done' : 'todo')
  const criteria = listItemsOf(cutSection(body, /^acceptance criteria/i).section ?? '')
  const ticket = offerTicket({
    source,
    key: isFirst ? key : source,
    name: nameOf(source, file).replace(/^Story\s+(\S+?):?\s/i, '$1 '),
    content: body.replace(/^# .*\s*/, ''),
    status,
    phase: phase.key,
    criteria: criteria.map(({ text, done }) => ({ text, done: done || status === 'done' })),
  })
  return [phase, ticket]
}

/** A story in the backlog has only its line in the sprint's status. */
function unwrittenStories(source: string, tree: SourceTree): OfferedItem[] {
  return sprintIn(source, tree).flatMap(([entry, status]) => {
    const { key, phase, number } = placeOf(source, entry)
    if (!number || tree.once(storyFiles).has(key)) return []
    const name = shortName(`${number} ${entry.replace(storyName, '').replaceAll('-', ' ')}`)
    return [
      phase,
      offerTicket({ source, key, name, status: statusFromWord(status) ?? 'todo', phase: phase.key }),
    ]
  })
}

function isOfDoneEpics({ source, content }: OfferedItem, tree: SourceTree): boolean {
  if (!/^epic/i.test(fileNameOf(source))) return false
  const epics = [...content.matchAll(/^#{1,3} Epic (\d+)/gim)]
  return (
    epics.length > 0 &&
    epics.every(([, number]) => tree.once(sprintStatuses).get(`epic-${number}`) === 'done')
  )
}
