import { z } from 'zod'
import { groupBy } from '#core/map/group-by'
import { editsToApprove, planImport, type Step } from '#core/map/importers/import-plan'
import { importedHeads } from '#core/map/importers/matching'
import { isNode } from '#core/map/importers/offer'
import { formatOf } from '#core/map/importers/scan'
import { SourceTree } from '#core/map/importers/source-tree'
import type { MapHeads } from '#core/map/map-heads'
import { isSame } from '#core/map/merge'
import { idFrom } from '#core/map/new-records'
import { isOpen, type Ticket } from '#core/map/plan'
import type { MapNode } from '#core/map/records'
import { diffOfEdits } from '#core/rules/diff-of-edits'
import { decisionOn, problemProposal, type Proposal } from '#core/map/review/proposal'
import { StoredFile } from '../../../base/stored-file'
import { pacer } from '../../../base/pacer'
import { scanProject, toolFileStamps } from '../../../map/import/scan-project'
import type { ProposalKind } from '../proposal-kind'

/**
 * The keys of the items that Review does not propose as new: those that were there when the project was first opened,
 * and those imported since.
 */
const Seen = z.array(z.string()).nullable()

/**
 * The keys of every item that this checkout has ever had. Only these can be "gone": a shared map also has records from
 * files that only a teammate has.
 */
const Held = Seen

const noFiles = new SourceTree([], () => '')
const proposalId = (source: string) => idFrom('source', source)
const importsDigest = (heads: MapHeads) =>
  idFrom(
    importedHeads(heads)
      .map(({ id, source }) => id + source!.path + source!.hash)
      .join(),
  )

/** A new file that import would offer, and an imported one that changed, went or cannot be read. */
export const sourceFiles: ProposalKind = {
  watches: (path) => /\.(md|txt|ya?ml)$/i.test(path) || formatOf(path, noFiles) !== undefined,
  // The watcher does not see the tool folders that git ignores.
  inputs: async ({ root, map }) =>
    map.heads.memo(importsDigest, ['node', 'phase', 'ticket']) + idFrom((await toolFileStamps(root)).join()),

  async find(context) {
    const { items, unreadable } = await scanProject(context.root, { files: context.files })
    const { heads } = context.map
    const imported = importedHeads(heads)
    const broken = new Set(unreadable.map(({ source }) => source))
    const seenFile = new StoredFile(context.stateFile('seen'), 1, Seen, null)
    const seen = new Set(
      seenFile.data ?? [...broken, ...items.flatMap(({ key, copies }) => [key, ...copies])],
    )
    const heldFile = new StoredFile(context.stateFile('held'), 1, Held, null)
    // 0.1.0 kept no such list. It starts from the items that were seen or decided on.
    const decided = imported.filter(({ source }) => decisionOn(proposalId(source!.path), heads))
    const held = new Set(heldFile.data ?? [...seen, ...decided.map(({ source }) => source!.key)])
    for (const { key, copies } of items) for (const each of [key, ...copies]) held.add(each)
    if (held.size !== heldFile.data?.length) heldFile.write([...held])
    const isNews = (key: string) => !seen.has(key)
    const mayMatter = imported.length > 0 || items.some(({ key }) => isNews(key))
    const plan = mayMatter
      ? await planImport(
          items.filter(({ kind }) => kind !== 'tech'),
          context.reader,
          pacer(),
        )
      : []
    for (const { item, state } of plan) {
      if (state !== 'imported') continue
      if (!decisionOn(proposalId(item.source), heads)) seen.add(item.key)
      // A copy is not marked as seen, so that it is proposed once its text differs.
      for (const copy of item.copies) seen.delete(copy)
    }
    if (!isSame([...seen], seenFile.data)) seenFile.write([...seen])

    const importedPaths = new Set(imported.map(({ source }) => source!.path))
    const importedKeys = new Set(imported.map(({ source }) => source!.key))
    const tracksWork = imported.some(({ kind }) => kind !== 'node')

    const due = plan.filter(({ item, state, edits }) => {
      if (broken.has(item.source) || state === 'imported') return false
      // What a person wrote in the Spec Editor never came from this file.
      if (state === 'changed' || state === 'displaces') return 'source' in edits[0]!.base!
      const wanted = isNode(item) ? !item.field : tracksWork
      // Undoing an acceptance deletes the record too, and its decision with it.
      const deleted = state === 'deleted' && decisionOn(proposalId(item.source), heads)
      // A task that is inserted above others takes over an imported task's key, and is still new.
      return wanted && item.selected && !deleted && (isNews(item.key) || importedKeys.has(item.key))
    })
    const offered = new Set(plan.map(({ id }) => id))
    const offeredPaths = new Set(items.map(({ source }) => source))
    const gone = imported
      .filter(({ id, source }) => !offered.has(id) && held.has(source!.key) && !broken.has(source!.path))
      // A document that is now read as tasks is still there.
      .filter(({ kind, source }) => kind !== 'node' || !offeredPaths.has(source!.path))
      .flatMap(({ id }) => context.map.read(id) ?? [])
    const goneNodes = gone
      .filter((record) => record.kind === 'node')
      .filter((node) => node.active && !node.mirrors)
    const goneTickets = gone.filter((record) => record.kind === 'ticket').filter(isOpen)
    const phases = plan.filter(({ item }) => item.kind === 'phase')
    return [
      ...[...groupBy(due, ({ item }) => [item.source])].map(([source, steps]) =>
        sourceProposal(source, steps, phases, heads),
      ),
      ...goneNodes.map((node) => goneProposal(node, heads)),
      ...[...groupBy(goneTickets, ({ source }) => [source!.path])].map(([source, tickets]) =>
        goneTasksProposal(source, tickets, heads),
      ),
      ...unreadable.filter(({ source }) => importedPaths.has(source) || isNews(source)).map(problemProposal),
    ]
  },
}

const titleOf = ([first, ...others]: { name: string }[]) =>
  first!.name + (others.length > 0 ? ` and ${others.length} more` : '')

function sourceProposal(source: string, steps: Step[], phases: Step[], heads: MapHeads): Proposal {
  const edits = editsToApprove(steps, phases).flat()
  const isNew = steps.every(({ edits: [first] }) => !first!.base)
  const displaces = steps.some(({ state }) => state === 'displaces')
  const hashes = ({ edits: [first] }: Step) =>
    [first!.base, first!.next].map((record) => (record && 'source' in record ? record.source?.hash : ''))
  return {
    id: proposalId(source),
    // A new file that was dismissed stays so, however often it is edited.
    evidence: idFrom(
      source,
      steps.map((step) => (step.edits[0]!.base ? hashes(step).join() : step.item.key)).join(),
    ),
    label: isNew ? 'New' : 'Changed',
    tone: isNew ? 'success' : displaces ? 'warning' : 'info',
    title: titleOf(steps.map(({ item }) => item)),
    path: source,
    explanation: isNew
      ? 'This is new in the project. Accept to add it to the map.'
      : displaces
        ? 'The map says something that did not come from this file. Accepting replaces that with what the file says; history keeps it.'
        : 'The map no longer matches this file. Accept to bring the map up to date.',
    displaces,
    diff: diffOfEdits(edits, heads),
    edits,
  }
}

function goneProposal(node: MapNode, heads: MapHeads): Proposal {
  const edits = [{ base: node, next: { ...node, active: false } }]
  return {
    id: idFrom('gone', node.id),
    evidence: idFrom(node.source!.path, node.source!.hash),
    label: 'Source gone',
    tone: 'warning',
    title: node.name,
    path: node.source!.path,
    explanation:
      'The file that this node came from is gone, or no longer holds it. Accept to switch the node off, or dismiss to keep it.',
    diff: diffOfEdits(edits, heads),
    edits,
  }
}

function goneTasksProposal(source: string, tickets: Ticket[], heads: MapHeads): Proposal {
  tickets.sort((a, b) => a.order - b.order)
  const edits = tickets.map((base) => ({ base, next: { ...base, status: 'cancelled' as const } }))
  return {
    id: idFrom('gone', source),
    evidence: idFrom(...tickets.map(({ id }) => id).sort()),
    label: 'Source gone',
    tone: 'warning',
    title: titleOf(tickets),
    path: source,
    explanation:
      'The file that these open tickets came from is gone, or no longer lists them. Accept to cancel them, or dismiss to keep them.',
    diff: diffOfEdits(edits, heads),
    edits,
  }
}
