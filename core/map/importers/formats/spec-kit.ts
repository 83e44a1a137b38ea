import { paragraphs } from '../../../text/lists'
import { noTasks } from '../checkboxes'
import { readDocument, readRule } from '../documents'
import type { Format } from '../format'
import { mentionedGlobs } from '../globs'
import { shortName } from '../item-text'
import { headingOf, linesOf, titleOf } from '../markdown'
import { offerPhase, offerTech, offerTicket, uniqueKeys, type OfferedItem } from '../offer'
import type { SourceTree } from '../source-tree'
import { techInProse } from '../technologies'
import { citedBy, tasksIn } from './spec-kit-tasks'

const constitution = /^(?:(.*)\/)?\.specify\/memory\/constitution\.md$|^memory\/constitution\.md$/i
const featureFile = /^((?:.*\/)?specs\/(\d[\d-]*-([^/]+)))\/(.+)\.md$/i
/** Not every feature is given a number. */
const taskFile = /^((?:.*\/)?specs\/(([^/]+)))\/(tasks)\.md$/i

export const specKit: Format = {
  evenIfIgnored: ['.specify/memory'],
  owns: (path) => constitution.test(path) || featureFile.test(path) || taskFile.test(path),
  read(path, tree) {
    const [, folder, id, slug = '', file = ''] = featureFile.exec(path) ?? taskFile.exec(path) ?? []
    if (folder === undefined) {
      const rules = readRule(path, constitution.exec(path)![1] ?? '', tree, () => 'always')
      // spec-kit puts its template here, to be filled in later.
      return rules.filter(({ name }) => !name.includes('[PROJECT_NAME]'))
    }
    const part = file.toLowerCase()
    if (part.startsWith('checklists/')) return []
    const [spec, plan, tasks] = ['spec.md', 'plan.md', 'tasks.md'].map((name) => tree.fileIn(folder, name))
    // Folder names are cut from the first words of a prompt; the spec's heading says more.
    const heading = tree.attempt(spec, (source) => titleOf(tree.markdown(source).body))
    const title = shortName(heading?.replace(/^Feature Specification:\s*/i, '') || slug)
    const links = [spec, plan].filter((link) => link !== undefined)
    if (part === 'tasks') return readTasks(path, title, links, tree)

    const feature = { scope: 'feature', scopeName: id! } as const
    if (part === 'spec') {
      const planned = tree.attempt(tasks, (source) => tasksIn(tree.markdown(source).body)) ?? []
      const mentions = mentionedGlobs(planned.map(({ text }) => text).join('\n'), tree, true)
      return readDocument(path, tree, {
        ...feature,
        ...(mentions.length > 0 && { mentions }),
        kind: 'spec',
        name: title,
      })
    }
    const nodes = readDocument(path, tree, { ...feature, name: `${title}: ${part.replaceAll('-', ' ')}` })
    return part === 'plan' ? [...nodes, ...offerTech(path, plannedTech(nodes[0]?.content ?? ''))] : nodes
  },
}

function readTasks(source: string, feature: string, nodes: string[], tree: SourceTree): OfferedItem[] {
  const { body } = tree.markdown(source)
  const tasks = tasksIn(body)
  if (tasks.length === 0) return noTasks(body)
  const aims = phaseAims(body)
  const unique = uniqueKeys()
  return tasks.flatMap((task) => {
    const { id, text, status, details, headings, criteria } = task
    const heading = headings.findLast((title) => /^Phase \d/i.test(title))
    const phase = offerPhase({
      source,
      key: `${source}#phase-${heading?.match(/\d+(\.\d+)*[a-z]?/)?.[0] ?? ''}`,
      name: shortName(heading ? `${feature}: ${heading}` : feature),
      content: aims.get(heading) ?? '',
    })
    const ticket = offerTicket({
      source,
      key: unique(`${source}#${id ?? text}`),
      name: shortName(`${id ?? ''} ${text.replace(/^(\[(P|US\d+)\]\s*)+/, '')}`),
      content: paragraphs(text, details),
      status,
      phase: phase.key,
      nodes,
      criteria,
      dependsOn: citedBy(task).map((other) => `${source}#${other}`),
    })
    return [phase, ticket]
  })
}

/** The Purpose, Goal and Checkpoint lines under each phase heading. */
function phaseAims(tasks: string): Map<string | undefined, string> {
  const aims = new Map<string | undefined, string>()
  let phase: string | undefined
  for (const line of linesOf(tasks)) {
    const title = headingOf(line)?.title
    if (title && /^Phase \d/i.test(title)) phase = title
    if (/^\*\*(Purpose|Goal|Independent Test|Checkpoint)\b/.test(line.prose)) {
      aims.set(phase, `${aims.has(phase) ? `${aims.get(phase)}\n\n` : ''}${line.prose.trim()}`)
    }
  }
  return aims
}

function plannedTech(plan: string): string[] {
  const lines: string[] = []
  let wanted = false
  for (const { prose } of linesOf(plan)) {
    if (/^(\*\*|#)/.test(prose)) wanted = /^\*\*(Language|Primary Dependencies|Storage|Testing)/i.test(prose)
    // An unfilled line lists examples.
    if (wanted && !/NEEDS CLARIFICATION|\[(if applicable, )?e\.g\./.test(prose)) lines.push(prose)
  }
  return techInProse(lines.join('\n'))
}
