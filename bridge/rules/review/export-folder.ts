import { z } from 'zod'
import type { Unreadable } from '#core/map/importers/offer'
import type { MapHeads } from '#core/map/map-heads'
import { isSame } from '#core/map/merge'
import { idFrom } from '#core/map/new-records'
import { MapRecord, type Edit } from '#core/map/records'
import { diffOfEdits } from '#core/rules/diff-of-edits'
import { isDecided, isReviewDecision, problemProposal, type Proposal } from '#core/map/review/proposal'
import {
  checkFormat,
  claimer,
  indexFile,
  indexText,
  isRecordFile,
  recordFiles,
  type RecordFile,
} from '#core/map/sharing/export-folder'
import { exportFolder } from '#core/map/sharing/folder-name'
import { incomingEdits } from '#core/map/sharing/incoming'
import { readRecordFile } from '#core/map/sharing/record-file'
import { sharedLabel, sharedProposalId } from '#core/map/review/shared'
import { messageOf } from '#core/text/message-of'
import { StoredFile } from '../../base/stored-file'
import { pacer } from '../../base/pacer'
import type { SpecMap } from '../../map/spec-map'
import { readExportFiles, removeExportFile, writeExportFile } from '../export-files'
import type { ReviewContext } from './proposal-kind'

/** By record id. An absent text stands for no file. */
const SharedRecord = z.object({
  /** The file as it was last exported or taken in: the base of the three-way merge. */
  agreed: z.string().optional(),
  /**
   * The file as Review last proposed it. It replaces `agreed` only once it has been decided and the file changes
   * again, so that Undo can bring the proposal back.
   */
  proposed: z.object({ text: z.string().optional() }).optional(),
})
type SharedRecord = z.infer<typeof SharedRecord>
const State = z.array(z.tuple([z.string(), SharedRecord]))

const proposalKeyOf = (id: string, agreed = '', pulled = '') => ({
  id: sharedProposalId(id),
  evidence: idFrom(agreed, pulled),
})

/** A project's `spec-map/` as read once: what differs from the map, and writing the map to it. */
export class ExportFolder {
  readonly #state: StoredFile<z.infer<typeof State>>
  readonly #onDisk = new Map<string, RecordFile>()
  #unreadable: Unreadable[] = []
  #exists = false

  private constructor(private readonly context: ReviewContext) {
    this.#state = new StoredFile(context.stateFile('shared'), 1, State, [])
  }

  /** Throws on a newer format. */
  static async open(context: ReviewContext): Promise<ExportFolder> {
    const folder = new ExportFolder(context)
    await folder.#read()
    return folder
  }

  async #read(): Promise<void> {
    const { files, unreadable } = await readExportFiles(this.context.root)
    this.#unreadable = unreadable
    this.#exists = files.size > 0
    if (this.#exists) checkFormat(files.get(indexFile))
    // Only the files that changed are parsed.
    const known = new Map(this.#state.data.map(([id, { agreed }]) => [agreed, id]))
    const claim = claimer()
    const pace = pacer()
    for (const [path, text] of files) {
      if (!isRecordFile(path)) continue
      try {
        const id = known.get(text) ?? readRecordFile(text)[0].id
        claim(id, path)
        this.#onDisk.set(id, { id, path, text })
      } catch (error) {
        unreadable.push({ source: `${exportFolder}/${path}`, reason: messageOf(error) })
      }
      await pace()
    }
  }

  /** The changes in the folder that wait for a decision. A branch that has no export at all proposes no deletions. */
  async proposals(): Promise<Proposal[]> {
    const { map } = this.context
    const entries = new Map(this.#state.data)
    const found: { file: RecordFile | undefined; edits: Edit[]; id: string; evidence: string }[] = []
    // A file that cannot be read may be one that seems to be missing.
    const deletable = this.#exists && this.#unreadable.length === 0 ? entries.keys() : []
    const pace = pacer()
    for (const id of new Set([...this.#onDisk.keys(), ...deletable])) {
      const file = this.#onDisk.get(id)
      const agreed = agreedBefore(id, entries.get(id) ?? {}, file?.text, map.heads)
      if (agreed === file?.text) {
        entries.set(id, { agreed })
        continue
      }
      const proposal = proposalKeyOf(id, agreed, file?.text)
      entries.set(id, { agreed, proposed: { text: file?.text } })
      if (isDecided(proposal, map.heads)) continue
      const edits = incomingEdits(agreed, file?.text, (wanted) => map.read(wanted))
      if (edits.length > 0) found.push({ ...proposal, file, edits })
      else entries.set(id, { agreed: file?.text })
      await pace()
    }
    const kept = [...entries].filter(([, { agreed, proposed }]) => agreed ?? proposed)
    if (!isSame(kept, this.#state.data)) this.#state.write(kept)

    const names = new Map(
      found.flatMap(({ edits }) =>
        edits.flatMap(({ next }) => (next && 'name' in next ? [[next.id, next.name] as const] : [])),
      ),
    )
    return [
      ...this.#unreadable.map(problemProposal),
      ...found.map(({ file, ...proposal }) => ({
        ...proposal,
        ...describe(proposal.edits, file, map.heads, names),
      })),
    ]
  }

  /** Writes the map to the folder. Throws if that would overwrite a change that still waits in Review. */
  async export(): Promise<{ folder: string; written: number; removed: number }> {
    const { root, map } = this.context
    const [broken] = this.#unreadable
    if (broken)
      throw new Error(`Nothing was exported, since ${broken.source} cannot be read. ${broken.reason}`)
    if ((await this.proposals()).length > 0) {
      throw new Error(
        `Nothing was exported: ${exportFolder}/ has changes that wait in Review. Accept or dismiss them first.`,
      )
    }
    if (!this.#exists) writeExportFile(root, indexFile, indexText)
    const left = new Map(this.#onDisk)
    const entries: [string, SharedRecord][] = []
    const pace = pacer()
    let written = 0
    for (const { id, path, text } of recordFiles(sharedRecords(map))) {
      const before = left.get(id)
      left.delete(id)
      entries.push([id, { agreed: text }])
      if (before?.text !== text || before.path !== path) {
        writeExportFile(root, path, text, before?.path)
        written++
      }
      await pace()
    }
    for (const { path } of left.values()) removeExportFile(root, path)
    this.#state.write(entries)
    return { folder: exportFolder, written, removed: left.size }
  }
}

function agreedBefore(
  id: string,
  { agreed, proposed }: SharedRecord,
  pulled: string | undefined,
  heads: MapHeads,
) {
  const movedOn =
    proposed && proposed.text !== pulled && isDecided(proposalKeyOf(id, agreed, proposed.text), heads)
  return movedOn ? proposed.text : agreed
}

/** All records, except Review's own decisions and the mappings and edges of deleted nodes. */
function sharedRecords(map: SpecMap): MapRecord[] {
  const { heads } = map
  return MapRecord.options
    .map(({ shape }) => shape.kind.value)
    .flatMap((kind): readonly { id: string }[] =>
      kind === 'mapping' ? heads.mappings() : kind === 'edge' ? heads.edges() : heads.list(kind),
    )
    .flatMap(({ id }) => map.read(id) ?? [])
    .filter((record) => !isReviewDecision(record))
}

function describe(edits: Edit[], file: RecordFile | undefined, heads: MapHeads, names: Map<string, string>) {
  const { base, next } = edits[0]!
  const record = (next ?? base)!
  const displaces = edits.some(
    (edit) => (edit.next?.conflicts?.length ?? 0) > (edit.base?.conflicts?.length ?? 0) && edit.base,
  )
  const change = !file ? 'was removed from' : !base && record.id === file.id ? 'is new in' : 'changed in'
  return {
    label: sharedLabel,
    tone: displaces ? 'warning' : 'violet',
    title: 'name' in record ? record.name : (heads.get('node', file?.id ?? '')?.name ?? `A ${record.kind}`),
    path: file ? `${exportFolder}/${file.path}` : undefined,
    explanation: `This ${change} the shared map. ${
      displaces
        ? 'You changed the same part: accepting takes theirs, and keeps yours beside it as a conflict to settle.'
        : 'Accept to take it in. If you dismiss it, your next export undoes it.'
    }`,
    displaces,
    diff: diffOfEdits(edits, heads, names),
  } as const
}
