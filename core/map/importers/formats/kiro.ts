import { paragraphs } from '../../../text/lists'
import { checkboxesOf, noTasks, numbered } from '../checkboxes'
import { aboutPackage, globsOr, readDocument, readRule } from '../documents'
import type { Format } from '../format'
import { listField, textField } from '../frontmatter'
import { shortName } from '../item-text'
import { cutSection, firstParagraph } from '../markdown'
import { offerField, offerPhase, offerTech, offerTicket, uniqueKeys, type OfferedItem } from '../offer'
import { folderOf, stemOf } from '../paths'
import type { SourceTree } from '../source-tree'
import { techInProse } from '../technologies'
import { acceptanceCriteria, criteriaCited } from './kiro-requirements'

const place = /^(?:(.*)\/)?\.kiro\/(?:steering\/.+|specs\/(.+)\/[^/]+)\.md$/i

export const kiro: Format = {
  evenIfIgnored: ['.kiro/steering', '.kiro/specs'],
  owns: (path) => place.test(path),
  read(path, tree) {
    const [, base = '', feature] = place.exec(path)!
    const part = stemOf(path).toLowerCase()
    if (feature === undefined) return readSteering(path, part, base, tree)
    if (part === 'tasks') return readTasks(path, feature, tree)
    const kind = part === 'requirements' || part === 'bugfix' ? 'spec' : 'standard'
    return readDocument(path, tree, {
      kind,
      name: `${feature}: ${part}`,
      scope: 'feature',
      scopeName: feature,
    })
  },
}

function readSteering(path: string, part: string, base: string, tree: SourceTree): OfferedItem[] {
  if (part !== 'product' && part !== 'tech' && part !== 'structure') {
    return readRule(path, base, tree, (file) => {
      const inclusion = textField(file, 'inclusion').toLowerCase()
      if (inclusion === 'filematch') return globsOr(listField(file, 'filematchpattern'), 'request')
      return inclusion === 'manual' || inclusion === 'auto' ? 'request' : 'always'
    })
  }
  // These three fill the Spec Editor. They say more than its fields hold, so each also becomes a node.
  const nodes = readDocument(path, tree, aboutPackage(base, tree))
  const text = nodes[0]?.content ?? ''
  if (part === 'tech') return [...nodes, ...offerTech(path, techInProse(text))]
  if (part === 'structure' || base !== '') return nodes
  const goal = cutSection(text, /\b(goals?|mission|purpose|objectives?)\b|ミッション|目的|目標|目标/i).section
  return [
    ...nodes,
    ...offerField(path, 'description', firstParagraph(text)),
    ...offerField(path, 'goal', goal && (firstParagraph(goal) ?? goal.trim())),
  ]
}

function readTasks(source: string, name: string, tree: SourceTree): OfferedItem[] {
  const { body } = tree.markdown(source)
  const tasks = checkboxesOf(body).map((box) => ({ ...box, ...numbered(box.text) }))
  if (tasks.length === 0) return noTasks(body)
  const [spec, design] = ['requirements.md', 'design.md'].map((file) => tree.fileIn(folderOf(source), file))
  const requirements = tree.attempt(spec, (path) => acceptanceCriteria(tree.markdown(path).body))
  const unique = uniqueKeys()
  const subtasks = new Map<string | undefined, string[]>()

  const tickets = tasks.map(({ number, title, status, optional, details }) => {
    const key = unique(`${source}#${number ?? title}`)
    const text = title.replace(/^\(P\)\s*/, '')
    const criteria = criteriaCited(details, requirements ?? [])
    // Only the numbers give the nesting: task 1 is finished by finishing 1.1 and 1.2.
    const dependsOn: string[] = []
    if (number !== undefined) {
      subtasks.get(number.split('.').slice(0, -1).join('.'))?.push(key)
      subtasks.set(number, dependsOn)
    }
    return offerTicket({
      source,
      key,
      name: shortName(`${number ?? ''} ${text}`),
      content: paragraphs(text, optional && 'Optional.', details),
      status,
      phase: source,
      criteria: criteria.map((criterion) => ({ text: criterion, done: status === 'done' })),
      nodes: [spec, design].filter((path) => path !== undefined),
      dependsOn,
      optional,
    })
  })
  return [offerPhase({ source, key: source, name }), ...tickets]
}
