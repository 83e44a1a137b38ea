import { featureFolderOf } from '../history'
import { textField, type Frontmatter } from './frontmatter'
import { checkboxesOf } from './checkboxes'
import { mentionedGlobs, reachOf } from './globs'
import { shortName } from './item-text'
import { titleOf, withoutComments, withoutPreamble } from './markdown'
import { offerNode, type OfferedNode } from './offer'
import { folderOf, stemOf } from './paths'
import type { SourceTree } from './source-tree'
import { statusFromWord, statusLineOf } from './statuses'

export function nameOf(path: string, file: Frontmatter): string {
  const given = textField(file, 'title') || textField(file, 'name') || titleOf(file.body)
  // A heading such as "CLAUDE.md" names the file that this one was copied from.
  if (given && !/^[\w-]+\.md$/.test(given)) return shortName(given)
  const stem = stemOf(path)
  return ((/^(index|readme)$/i.test(stem) || stem === 'RULE') && stemOf(folderOf(path))) || stem || path
}

/** A document as a node, related to the code that it mentions. */
export function readDocument(
  path: string,
  tree: SourceTree,
  given: Partial<OfferedNode> = {},
  file = tree.markdown(path),
): OfferedNode[] {
  const content = withoutPreamble(file.body)
  return offerNode({
    kind: 'standard',
    source: path,
    name: nameOf(path, file),
    content,
    mentions: given.mentions ?? mentionedGlobs(content, tree),
    ...(saysItIsOver(path, file) && { history: true }),
    ...given,
  })
}

/** A document of a package is related to all of it. */
export function aboutPackage(base: string, tree: SourceTree): Partial<OfferedNode> {
  const { globs, ...scope } = reachOf([], base, tree)
  return { mentions: globs, ...scope }
}

const planWord = /(?<![a-z])(plans?|proposals?|tech-spec|checklist|tasks|spike|review|audit)(?![a-z])/i
const dateLine = /^[-*_>\s]{0,6}(date|created)[*_]{0,2}:.{0,30}20\d\d/im

/** Whether it is history: any document whose status says so, and a plan (but no design) that is dated or done. */
function saysItIsOver(path: string, { body, fields }: Frontmatter): boolean {
  const head = body.slice(0, 1000)
  const status = /status/i.test(head) || fields.has('status') ? statusLineOf({ body: head, fields }) : ''
  if (/^\P{L}*(super[sc]eded|obsolete|archived|abandoned|historical)/iu.test(status)) return true
  // For a document in a feature's folder, ticks.ts decides by that feature's tasks.
  if (!planWord.test(path) || featureFolderOf(path)) return false
  if (statusFromWord(status) === 'done' || dateLine.test(head)) return true
  const boxes = checkboxesOf(body)
  return boxes.length > 0 && boxes.every((box) => box.status === 'done')
}

/** When a tool loads a rule: always, for files that match, when asked for, in one of its modes, or never. */
export type Trigger = 'always' | string[] | 'request' | { mode: string } | 'off'

/** The globs if there are any, else the tool's default. */
export function globsOr(globs: string[], otherwise: Trigger): Trigger {
  return globs.length > 0 ? globs : otherwise
}

/** `base` is the folder of the package that holds the rule. */
export function readRule(
  path: string,
  base: string,
  tree: SourceTree,
  triggerOf: (file: Frontmatter) => Trigger,
): OfferedNode[] {
  const file = tree.markdown(path)
  const trigger = triggerOf(file)
  const body = withoutComments(withoutMemoryLog(file.body)).replaceAll('](mdc:', '](')
  const description = textField(file, 'description')
  const repeatsName = description.toLowerCase() === stemOf(path).toLowerCase()
  return offerNode({
    kind: 'rule',
    source: path,
    name: nameOf(path, file),
    // Some rules say all in their description.
    content: body || (repeatsName ? '' : description),
    ...(!repeatsName && description && { summary: description }),
    active: trigger !== 'off',
    ...reachOfTrigger(trigger, base, tree),
  })
}

function reachOfTrigger(trigger: Trigger, base: string, tree: SourceTree): Partial<OfferedNode> {
  if (Array.isArray(trigger)) return reachOf(trigger, base, tree)
  if (trigger === 'always' || trigger === 'off') return reachOf([], base, tree)
  // Domain scope, because an unmapped rule in Project scope would be sent for every file.
  const unmapped = { scope: 'domain', scopeName: base } as const
  return trigger === 'request'
    ? { ...unmapped, note: 'Its tool loads it only on request, so it gets no mapping.' }
    : {
        ...unmapped,
        selected: false,
        note: `Its tool loads it only in the mode "${trigger.mode}", so it gets no mapping.`,
      }
}

/** The claude-mem plugin keeps a log of recent activity in a CLAUDE.md in every folder. */
function withoutMemoryLog(text: string): string {
  const [start, end] = [text.indexOf('<claude-mem-context>'), text.lastIndexOf('</claude-mem-context>')]
  return start < 0 || end < start ? text : text.slice(0, start) + text.slice(text.indexOf('>', end) + 1)
}
