import { z } from 'zod'
import { paragraphs } from '../../../text/lists'
import { checked, readJson } from '../data-files'
import { readDocument } from '../documents'
import type { Format } from '../format'
import { shortName } from '../item-text'
import { offerPhase, offerTicket, uniqueKeys, type OfferedItem } from '../offer'
import { statusFromWord } from '../statuses'

const taskFile = /(^|\/)\.taskmaster\/tasks\/tasks\.json$|^tasks\/tasks\.json$/i
const requirements = /(^|\/)\.taskmaster\/docs\/.+\.(md|txt)$/i

const Id = z.union([z.string(), z.number()]).transform(String)
const words = z.string().nullish()
const Subtask = z.object({
  title: z.string(),
  description: words,
  details: words,
  testStrategy: words,
  status: words,
})
const Task = Subtask.extend({
  id: Id,
  priority: words,
  dependencies: z.array(Id).nullish(),
  subtasks: z.array(Subtask).nullish(),
})
const Tag = z.object({ tasks: z.array(Task), metadata: z.object({ description: words }).nullish() })

export const taskMaster: Format = {
  evenIfIgnored: ['.taskmaster/tasks', '.taskmaster/docs', 'tasks/tasks.json'],
  owns: (path) => taskFile.test(path) || requirements.test(path),
  read(path, tree) {
    if (requirements.test(path)) {
      return readDocument(path, tree, { kind: /\/docs\/research\//i.test(path) ? 'standard' : 'spec' })
    }
    const text = tree.text(path)
    if (text.trim() === '') return []
    const file = readJson(text, z.record(z.string(), z.unknown()))
    // The older layout is what Task Master later turns into the tag `master`.
    if (Array.isArray(file.tasks)) return readTag(path, 'master', checked(file, Tag))
    return Object.entries(file).flatMap(([name, tag]) =>
      typeof tag === 'object' ? readTag(path, name, checked(tag, Tag, [name])) : [],
    )
  },
}

function readTag(source: string, tag: string, { tasks, metadata }: z.infer<typeof Tag>): OfferedItem[] {
  if (tasks.length === 0) return []
  const name = shortName(tag) || 'Tasks'
  const phase = offerPhase({ source, key: `${source}#${tag}`, name, content: metadata?.description ?? '' })
  const unique = uniqueKeys()
  const tickets = tasks.map((task) => {
    const subtasks = task.subtasks ?? []
    return offerTicket({
      source,
      key: unique(`${phase.key}/${task.id}`),
      name: shortName(task.title) || `Task ${task.id}`,
      content: paragraphs(
        describe(task),
        !!task.priority && `Priority: ${task.priority}`,
        subtasks
          .filter(describe)
          .map((subtask) => `### ${subtask.title}\n\n${describe(subtask)}`)
          .join('\n\n'),
      ),
      status: statusFromWord(task.status ?? '') ?? 'todo',
      phase: phase.key,
      criteria: subtasks.map(({ title, status }) => ({
        text: title,
        done: statusFromWord(status ?? '') === 'done',
      })),
      // `3.2` is a subtask, which here is a criterion of ticket 3.
      dependsOn: (task.dependencies ?? []).map((id) => `${phase.key}/${id.split('.')[0]}`),
    })
  })
  return [phase, ...tickets]
}

function describe({ description, details, testStrategy }: z.infer<typeof Subtask>): string {
  return paragraphs(description ?? '', details ?? '', !!testStrategy && `**Test strategy:** ${testStrategy}`)
}
