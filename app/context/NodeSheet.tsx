import './sheet.css'
import History from 'virtual:icons/rotate-ccw-clock'
import { createResource, createSignal, Show } from 'solid-js'
import { globProblem, isExclusion } from '#core/map/globs'
import { firstLine, tokensIn } from '#core/map/heads'
import { isSame, mergeRecord, saysTheSame } from '#core/map/merge'
import { idFrom, newMapping, newNode } from '#core/map/new-records'
import { editedNode } from '#core/map/project-spec'
import type { MapNode, RecordOf } from '#core/map/records'
import { checkProblem } from '#core/rules/checks'
import { turnAddress, type Clipping, type Origin } from '#core/rules/origin'
import type { Staleness } from '#core/rules/staleness'
import { Copilot, CopilotButton } from '../copilot/Copilot'
import { useServices } from '../services'
import { titleOf } from '../store/chat-index'
import type { UndoStep } from '../store/maps'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { Form } from '../ui/Form'
import { MarkdownEditor } from '../ui/MarkdownEditor'
import { keyLabel } from '../ui/shortcuts'
import { Checks } from './Checks'
import { acceptCommands } from '../map/accept-commands'
import { createMapHeads } from '../map/map-heads'
import { Conflicts } from '../map/Conflicts'
import { NodeFields } from './NodeFields'
import { RuleFiles } from './RuleFiles'
import { StaleNotice } from './Stale'
import VersionHistory from '../map/VersionHistory'

interface NodeSheetProps {
  projectId: string
  /** Without one, a new node. */
  nodeId?: string
  /** What a new node starts from. */
  clipping?: Clipping
  /** Why the node may be stale, and how to say that it is not. */
  stale?: { reason: Staleness; settle: () => unknown }
  onSaved: (id: string) => void
  onClose: () => void
}

/** `base` is the node that the typing began from, so that saving merges with whatever came since. */
interface Draft {
  base: MapNode | undefined
  next: MapNode
  /** A rule's mappings as they were and as typed, once they have been touched. */
  globs?: { base: string[]; next: string[] }
}

const draftKey = ({ projectId, nodeId, clipping }: NodeSheetProps) =>
  `node/${projectId}/${nodeId ?? (clipping ? idFrom(clipping.text) : '')}`

function startedFrom(clipping: Clipping | undefined): MapNode {
  if (!clipping) return newNode({})
  const name = firstLine(clipping.text.replace(/^[\s#>*-]+|[`*]/g, '').split(/(?<=\S{2}[.:!?])\s/)[0]!, 60)
  return newNode({
    type: 'rule',
    name: clipping.name ?? name.replace(/[.:]$/, ''),
    content: clipping.text,
    origin: clipping.origin,
    checks: clipping.checks?.length ? clipping.checks : undefined,
    ...(clipping.globs?.some((glob) => !isExclusion(glob)) && { scopeLevel: 'domain' }),
  })
}

/** Merges a kept draft with what was saved to its node since. Undefined if it then equals the saved node. */
function caughtUp(draft: Draft | undefined, stored: MapNode | undefined): Draft | undefined {
  if (!draft || !stored) return draft
  const next = mergeRecord(draft.base, draft.next, stored) as MapNode
  return saysTheSame(next, stored) && !draft.globs ? undefined : { ...draft, base: stored, next }
}

/** A row that was added and left empty is no check. */
function checksToSave({ type, checks = [] }: MapNode): MapNode['checks'] {
  const filled = checks.filter(({ pattern }) => pattern !== '')
  const problem = type === 'rule' && filled.map(checkProblem).find(Boolean)
  if (problem) throw new Error(problem)
  return filled.length > 0 ? filled : undefined
}

const filledGlobs = (globs: string[]) => [...new Set(globs.map((glob) => glob.trim()).filter(Boolean))]

/** Only what was typed is changed, so a mapping that came from elsewhere meanwhile stays. */
function mappingEdits({ next: { id, type }, globs }: Draft, stored: RecordOf<'mapping'>[]) {
  if (!globs || type !== 'rule') return []
  const typed = filledGlobs(globs.next)
  const added = typed.filter(
    (glob) => !globs.base.includes(glob) && !stored.some((each) => each.glob === glob),
  )
  const problem = added.map(globProblem).find(Boolean)
  if (problem) throw new Error(problem)
  const removed = stored.filter(({ glob }) => globs.base.includes(glob) && !typed.includes(glob))
  return [...added.map((glob) => ({ next: newMapping(id, glob) })), ...removed.map((base) => ({ base }))]
}

export default function NodeSheet(props: NodeSheetProps) {
  const { maps, formDrafts } = useServices()
  const [opened] = createResource(async () => ({
    stored: props.nodeId === undefined ? undefined : await maps.read(props.projectId, 'node', props.nodeId),
    draft: await formDrafts.get<Draft>(draftKey(props)),
  }))
  return (
    <Show when={opened()} keyed>
      {({ stored, draft }) => <NodeForm {...props} stored={stored} draft={caughtUp(draft, stored)} />}
    </Show>
  )
}

function NodeForm(props: NodeSheetProps & { stored: MapNode | undefined; draft: Draft | undefined }) {
  const { link, maps, formDrafts } = useServices()
  const untouched: Draft = {
    base: props.stored,
    next: props.stored ?? startedFrom(props.clipping),
    globs: props.clipping?.globs && { base: [], next: props.clipping.globs },
  }
  const [draft, setDraft] = createSignal(props.draft ?? untouched)
  const [resumed, setResumed] = createSignal(props.draft !== undefined)
  const [showsHistory, setShowsHistory] = createSignal(false)
  const [showsCopilot, setShowsCopilot] = createSignal<boolean | 'catchUp'>(false)
  const node = () => draft().next
  const heads = createMapHeads(() => props.projectId)
  const storedGlobs = () => heads()?.globsOf(node().id).sort() ?? []
  const globs = () => draft().globs?.next ?? storedGlobs()

  function change(parts: Partial<Draft>): void {
    const { base, next, globs: typed } = setDraft({ ...draft(), ...parts })
    const keepsGlobs = !typed || isSame(typed.base, filledGlobs(typed.next))
    const isUntouched = keepsGlobs && saysTheSame(next, base ?? newNode({ id: next.id }))
    formDrafts.set(draftKey(props), isUntouched ? undefined : draft())
  }

  const set = (fields: Partial<MapNode>) => change({ next: { ...node(), ...fields } })
  const setGlobs = (next: string[]) => change({ globs: { base: draft().globs?.base ?? storedGlobs(), next } })

  function discard(): void {
    setDraft(untouched)
    setResumed(false)
    formDrafts.set(draftKey(props))
  }

  async function save(): Promise<void> {
    const saved = draft()
    const { base } = saved
    const typed = {
      ...node(),
      name: node().name.trim(),
      scopeName: node().scopeName.trim(),
      checks: checksToSave(node()),
    }
    const next = base ? editedNode(base, typed) : typed
    const mappings = (heads()?.stored('mapping') ?? []).filter(({ nodeId }) => nodeId === next.id)
    const edits = [{ base, next }, ...mappingEdits(saved, mappings)]
    await maps.save(props.projectId, `${base ? 'Edit' : 'Add'} ${next.name}`, edits)
    acceptCommands(link, props.projectId, edits)
    // A large node takes a moment, and the person may have typed on.
    if (draft() !== saved) {
      const typedOn = saved.globs ? { base: filledGlobs(saved.globs.next), next: globs() } : draft().globs
      return formDrafts.set(draftKey(props), setDraft({ base: next, next: node(), globs: typedOn }))
    }
    formDrafts.set(draftKey(props))
    props.onSaved(next.id)
    props.onClose()
  }

  /** The restored version replaces what was typed, and Undo brings that back too. */
  function leaveRestored(step: UndoStep): void {
    const [key, typed] = [draftKey(props), draft()]
    if (!saysTheSame(typed.base, typed.next)) step.afterUndo = () => formDrafts.set(key, typed)
    formDrafts.set(key)
    props.onClose()
  }

  const historyButton = (
    <Show when={props.stored}>
      <Button
        variant="quiet"
        icon={History}
        aria-pressed={showsHistory()}
        onClick={() => setShowsHistory(!showsHistory())}
      >
        History
      </Button>
    </Show>
  )

  return (
    <Dialog
      title={draft().base ? 'Edit Node' : 'New Node'}
      shape="sheet"
      actions={[<CopilotButton open={showsCopilot() !== false} onToggle={setShowsCopilot} />, historyButton]}
      onClose={props.onClose}
    >
      <Show when={showsHistory() && props.stored}>
        {(stored) => (
          <VersionHistory projectId={props.projectId} record={stored()} onRestored={leaveRestored} />
        )}
      </Show>
      <Show when={!showsHistory() && showsCopilot() !== 'catchUp' && props.stale}>
        {(stale) => (
          <StaleNotice
            stale={stale().reason}
            onDraft={() => setShowsCopilot('catchUp')}
            onStillRight={stale().settle}
          />
        )}
      </Show>
      <Show when={showsCopilot()} keyed>
        {(mode) => (
          <Copilot projectId={props.projectId} node={node()} catchUp={mode === 'catchUp'} onAccept={set} />
        )}
      </Show>
      <div class="node-sheet" hidden={showsHistory()}>
        <Form onSubmit={save} savesOnShortcut>
          <Show when={resumed()}>
            <Banner tone="info" inset>
              <p>This is what you typed last time. It is not saved yet.</p>
              <Button onClick={discard}>Discard</Button>
            </Banner>
          </Show>
          <Conflicts record={node()} onSettle={set} />
          <NodeFields node={node()} onChange={set} />
          <MarkdownEditor
            label="Content"
            note={`about ${tokensIn(node().content).toLocaleString()} tokens`}
            placeholder="Markdown. Agents see the first line as its summary."
            value={node().content}
            onInput={(content) => set({ content })}
          />
          <Show when={node().type === 'rule'}>
            <Show when={heads()}>
              <RuleFiles
                projectId={props.projectId}
                scopeLevel={node().scopeLevel}
                globs={globs()}
                onChange={setGlobs}
              />
            </Show>
            <Checks
              projectId={props.projectId}
              node={node()}
              globs={filledGlobs(globs())}
              onChange={(checks) => set({ checks })}
            />
          </Show>
          <div class="row">
            <p class="grow truncate muted small">
              {node().source && `Imported from ${node().source?.path}`}
              <Show when={node().origin}>{(origin) => <FromChat origin={origin()} />}</Show>
            </p>
            <Button type="submit" variant="primary" title={keyLabel({ key: 'Enter', mod: true })}>
              {draft().base ? 'Save Changes' : 'Create Node'}
            </Button>
          </div>
        </Form>
      </div>
    </Dialog>
  )
}

/** A teammate's chat, or a deleted one, is not there to link to. */
function FromChat(props: { origin: Origin }) {
  const { chats } = useServices()
  return (
    <Show when={chats.byId[props.origin.chatId]} fallback="From a chat that is not here">
      {(chat) => (
        <>
          From <a href={turnAddress(props.origin)}>{titleOf(chat())}</a>
        </>
      )}
    </Show>
  )
}
