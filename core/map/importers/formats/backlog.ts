import { paragraphs } from '../../../text/lists'
import { checkboxesOf } from '../checkboxes'
import { nameOf, readDocument } from '../documents'
import type { Format } from '../format'
import { listField, readFrontmatter, textField, type Frontmatter } from '../frontmatter'
import { shortName } from '../item-text'
import { cutSection } from '../markdown'
import {
  offerPhase,
  offerTicket,
  uniqueKeys,
  type OfferedItem,
  type OfferedPhase,
  type WorkStatus,
} from '../offer'
import { isMarkdown, resolveFrom, stemOf } from '../paths'
import type { SourceTree } from '../source-tree'
import { statusFromWord } from '../statuses'
import { readDecision } from './decision-records'

interface Board {
  root: string
  /** The source of the phases that have no file of their own. */
  config: string
  statuses: string[]
  prefix: string
}

const parts = /^(tasks|completed|drafts|archive|milestones|docs|decisions)\//i

export const backlog: Format = {
  evenIfIgnored: ['backlog', '.backlog', 'backlog.config.yml'],
  owns(path, tree) {
    const board = tree.once(boardOf)
    return !!board && path.startsWith(`${board.root}/`) && isMarkdown(path) && parts.test(inside(board, path))
  },
  read(path, tree) {
    const board = tree.once(boardOf)!
    const part = parts.exec(inside(board, path))![1]!.toLowerCase()
    if (/^(readme|index)$/i.test(stemOf(path))) return []
    if (part === 'docs') return readDocument(path, tree)
    if (part === 'decisions') return readDecision(path, '', tree)
    if (isMilestone(board, path)) return [readMilestone(path, board, tree).phase]
    return readTask(path, part, board, tree)
  },
}

const inside = (board: Board, path: string) => path.slice(board.root.length + 1)
const isMilestone = (board: Board, path: string) => /^(archive\/)?milestones\//i.test(inside(board, path))

function boardOf(tree: SourceTree): Board | undefined {
  const configIn = (folder: string, name: string) =>
    tree.fileIn(folder, `${name}.yml`) ?? tree.fileIn(folder, `${name}.yaml`)
  // Backlog.md reads its configuration line by line, as leniently as frontmatter.
  const settingsIn = (path?: string) =>
    readFrontmatter(`---\n${tree.attempt(path, (file) => tree.text(file).replace(/^---\n/, '')) ?? ''}\n---`)
  const atRoot = configIn('', 'backlog.config')
  const named = resolveFrom('', textField(settingsIn(atRoot), 'backlog_directory'))
  const root = [named, 'backlog', '.backlog'].find((folder) => folder && tree.hasFolder(folder))
  if (!root) return undefined
  const config = atRoot ?? configIn(root, 'config')
  const settings = settingsIn(config)
  return {
    root,
    config: config ?? root,
    statuses: listField(settings, 'statuses').map((status) => status.toLowerCase()),
    prefix: textField(settings, 'task_prefix').toLowerCase() || 'task',
  }
}

const idOf = (path: string, file: Frontmatter) => textField(file, 'id') || stemOf(path).split(' - ')[0]!

function readMilestone(source: string, board: Board, tree: SourceTree): { id: string; phase: OfferedPhase } {
  const file = tree.markdown(source)
  const id = idOf(source, file).toLowerCase()
  const selected = !/^archive\//i.test(inside(board, source))
  const key = `${board.root}#milestone:${id}`
  return {
    id,
    phase: offerPhase({
      source,
      key,
      name: nameOf(source, file),
      content: describe(file.body),
      selected,
      ...(!selected && { history: true }),
    }),
  }
}

/** Tasks name their milestone by id or by title. */
function milestonesOf(tree: SourceTree): Map<string, OfferedPhase> {
  const board = tree.once(boardOf)!
  const milestones = new Map<string, OfferedPhase>()
  for (const path of tree
    .filesBelow(board.root)
    .filter((file) => isMilestone(board, file) && isMarkdown(file))) {
    const found = tree.attempt(path, () => readMilestone(path, board, tree))
    if (found) milestones.set(found.id, found.phase).set(found.phase.name.toLowerCase(), found.phase)
  }
  return milestones
}

function readTask(source: string, part: string, board: Board, tree: SourceTree): OfferedItem[] {
  const file = tree.markdown(source)
  if (file.fields.size === 0 && file.body.trim() === '') return []
  const id = idOf(source, file)
  const selected = part === 'tasks' || part === 'completed'
  // A task's file moves when it is completed or renamed, so its key is its id. Archives reuse ids.
  const keyOf = (task: string, shelf = '') =>
    `${board.root}${shelf}#${task.toLowerCase().replace(/^(task-|(?=\d))/, `${board.prefix}-`)}`
  const shelf = selected ? '' : `/${part}`

  const milestone = textField(file, 'milestone')
  const phase =
    tree.once(milestonesOf).get(milestone.toLowerCase()) ??
    offerPhase({
      source: board.config,
      key: `${board.root}#milestone:${milestone.toLowerCase()}`,
      name: shortName(milestone) || 'Backlog',
      selected: false,
    })
  const { section = '', rest } = cutSection(file.body, /^acceptance criteria/i)
  const criteria = checkboxesOf(section).map(({ text, details, status }) => ({
    text: `${text.replace(/^#\d+\s+/, '')} ${details}`.trim(),
    done: status === 'done',
  }))
  const facts = Object.entries({
    Priority: 'priority',
    Labels: 'labels',
    'Part of': 'parent_task_id',
    Files: 'modified_files',
  })
    .filter(([, key]) => textField(file, key) !== '')
    .map(([label, key]) => `- ${label}: ${textField(file, key)}`)
  const ticket = offerTicket({
    source,
    key: tree.once(uniqueKeys)(keyOf(id, shelf)),
    name: shortName(`${id} ${textField(file, 'title') || stemOf(source).replace(/^.*? - /, '')}`),
    content: paragraphs(describe(criteria.length > 0 ? rest : file.body), facts.join('\n')),
    status: statusOf(textField(file, 'status'), board) ?? (part === 'completed' ? 'done' : 'todo'),
    phase: phase.key,
    criteria,
    nodes: [...listField(file, 'documentation'), ...listField(file, 'references')],
    dependsOn: listField(file, 'dependencies').map((task) => keyOf(task)),
    selected,
    ...(part === 'archive' && { history: true }),
  })
  return [phase, ticket]
}

/** A board's own columns run from to do, through work in progress, to done. */
function statusOf(status: string, { statuses }: Board): WorkStatus | undefined {
  const column = statuses.indexOf(status.toLowerCase())
  const byColumn = column === 0 ? 'todo' : column === statuses.length - 1 ? 'done' : 'in_progress'
  return statusFromWord(status) ?? (column < 0 ? undefined : byColumn)
}

/** Without the tool's section markers and the opening "Description" heading. */
function describe(body: string): string {
  return body
    .replace(/^<!-- [A-Z_:]+:(BEGIN|END) -->[ \t]*\n?/gm, '')
    .trim()
    .replace(/^## Description\s+/, '')
}
