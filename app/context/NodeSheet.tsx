import './sheet.css'
import History from 'lucide-solid/icons/rotate-ccw-clock'
import { createResource, createSignal, Show } from 'solid-js'
import { firstLine, tokensIn } from '#core/map/heads'
import { mergeRecord, saysTheSame } from '#core/map/merge'
import { idFrom, newNode } from '#core/map/new-records'
import { editedNode } from '#core/map/project-spec'
import type { MapNode } from '#core/map/records'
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
import { Conflicts } from '../map/Conflicts'
import { NodeFields } from './NodeFields'
import { StaleNotice } from './Stale'
import VersionHistory from '../map/VersionHistory'

interface NodeSheetProps {
  projectId: string
  /** Without one, a new node. */
  nodeId: string | undefined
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
}

const draftKey = ({ projectId, nodeId, clipping }: NodeSheetProps) =>
  `node/${projectId}/${nodeId ?? (clipping ? idFrom(clipping.text) : '')}`

function startedFrom(clipping: Clipping | undefined): MapNode {
  if (!clipping) return newNode({})
  const name = firstLine(clipping.text.replace(/^[\s#>*-]+|[`*]/g, '').split(/(?<=\S{2}[.:!?])\s/)[0]!, 60)
  return newNode({
    type: 'rule',
    name: name.replace(/[.:]$/, ''),
    content: clipping.text,
    origin: clipping.origin,
  })
}

/** A draft with what happened to its node since, conflicts included. None if it has nothing more to say. */
function caughtUp(draft: Draft | undefined, stored: MapNode | undefined): Draft | undefined {
  if (!draft || !stored) return draft
  const next = mergeRecord(draft.base, draft.next, stored) as MapNode
  return saysTheSame(next, stored) ? undefined : { base: stored, next }
}

/** A row that was added and left empty is no check. */
function checksToSave({ type, checks = [] }: MapNode): MapNode['checks'] {
  const filled = checks.filter(({ pattern }) => pattern !== '')
  const problem = type === 'rule' && filled.map(checkProblem).find(Boolean)
  if (problem) throw new Error(problem)
  return filled.length > 0 ? filled : undefined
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
  const { maps, formDrafts } = useServices()
  const untouched: Draft = { base: props.stored, next: props.stored ?? startedFrom(props.clipping) }
  const [draft, setDraft] = createSignal(props.draft ?? untouched)
  const [resumed, setResumed] = createSignal(props.draft !== undefined)
  const [showsHistory, setShowsHistory] = createSignal(false)
  const [showsCopilot, setShowsCopilot] = createSignal<boolean | 'catchUp'>(false)
  const node = () => draft().next

  function set(fields: Partial<MapNode>): void {
    const { base, next } = setDraft({ ...draft(), next: { ...node(), ...fields } })
    const isUntouched = saysTheSame(next, base ?? newNode({ id: next.id }))
    formDrafts.set(draftKey(props), isUntouched ? undefined : draft())
  }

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
    await maps.save(props.projectId, `${base ? 'Edit' : 'Add'} ${next.name}`, [{ base, next }])
    // A large node takes a moment, and the person may have typed on.
    if (draft() !== saved) return formDrafts.set(draftKey(props), setDraft({ base: next, next: node() }))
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

  function saveOnShortcut(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
    if (!(event.ctrlKey || event.metaKey) || (event.key !== 'Enter' && event.key !== 's')) return
    event.preventDefault()
    event.currentTarget.querySelector('form')?.requestSubmit()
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
      <div class="node-sheet" hidden={showsHistory()} onKeyDown={saveOnShortcut}>
        <Form onSubmit={save}>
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
            <Checks projectId={props.projectId} node={node()} onChange={(checks) => set({ checks })} />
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
