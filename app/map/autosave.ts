import { batch, createEffect, createMemo, createSignal, on, onCleanup, type Accessor } from 'solid-js'
import { isSame } from '#core/map/merge'
import { idOf } from '#core/map/new-records'
import type { Edit, MapRecord } from '#core/map/records'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { messageOf } from '#core/text/message-of'
import { useServices } from '../services'
import { afterClick } from '../ui/after-click'
import { toastError } from '../ui/toast'

interface Options<Kept, Value> {
  projectId: string
  /** Names the draft within the project. */
  key: string
  /** Changes whenever the records may have. */
  changes: Accessor<unknown>
  /** `known` are the records last seen, with any that were just made. */
  read: (known: Kept[]) => Promise<Kept[]>
  valueOf: (records: Kept[]) => Value
  editsFor: (records: Kept[], value: NonNullable<Value>) => Edit[]
  /** For Undo. */
  label: (edits: Edit[]) => string
}

/** `base` is what the typing began from, so that saving merges with whatever came since. */
interface Draft<Kept, Value> {
  base: Kept[]
  value: NonNullable<Value>
}

/** Stored with a draft, so that it can be saved without its form. */
interface Saving {
  projectId: string
  label: string
  edits: Edit[]
}

/** Each save is a version and a step of Undo, so a short pause is not enough. */
const pauseMs = 2000

/** A form with no Save button. Each key is kept as a draft at once, and saved to the map after a pause. */
export function createAutosave<Kept extends MapRecord, Value>(options: Options<Kept, Value>) {
  const { maps, formDrafts } = useServices()
  const key = `${options.key}/${options.projectId}`
  const [stored, setStored] = createSignal<Kept[] | undefined>(undefined, { equals: isSame })
  const [draft, setDraft] = createSignal<Draft<Kept, Value>>()
  const [problem, setProblem] = createSignal<string>()
  const inOrder = oneAtATime()
  let pause: number | undefined
  let gone = false

  const value = createMemo(() => {
    const records = stored()
    return records && (draft()?.value ?? options.valueOf(records))
  })

  function savingOf({ base, value: typed }: Draft<Kept, Value>): Saving {
    const edits = options.editsFor(base, typed)
    return { projectId: options.projectId, label: options.label(edits), edits }
  }

  function keep(next?: Draft<Kept, Value>): void {
    setDraft(() => next)
    formDrafts.set(key, next && { ...next, saving: savingOf(next) })
  }

  async function save(isFinished: boolean): Promise<void> {
    const saving = draft()
    if (!saving) return
    const { projectId, label, edits } = savingOf(saving)
    await maps.save(projectId, label, edits)
    const base = [
      ...saving.base.filter(({ id }) => !edits.some((edit) => idOf(edit) === id)),
      ...edits.flatMap(({ next }) => (next as Kept | undefined) ?? []),
    ]
    const records = await options.read(base)
    const typed = draft()?.value ?? saving.value
    // Saving trims spaces and drops empty rows. While the person may still be typing in those, the draft stays.
    const isOver = typed === saving.value && (isFinished || isSame(options.valueOf(base), typed))
    batch(() => {
      setStored(records)
      setProblem()
      keep(isOver ? undefined : { base, value: typed })
    })
  }

  function saveSoon(isFinished: boolean): Promise<void> {
    clearTimeout(pause)
    return inOrder(() => save(isFinished)).catch((error: unknown) =>
      gone ? toastError(error) : void setProblem(messageOf(error)),
    )
  }
  const finish = () => saveSoon(true)

  function type(next: NonNullable<Value>): void {
    keep({ base: draft()?.base ?? stored() ?? [], value: next })
    clearTimeout(pause)
    pause = window.setTimeout(() => void saveSoon(false), pauseMs)
  }

  async function load(): Promise<void> {
    const [kept, records] = await Promise.all([formDrafts.get<Draft<Kept, Value>>(key), options.read([])])
    batch(() => {
      setDraft(kept)
      setStored(records)
    })
  }
  const refresh = () => inOrder(async () => setStored(await options.read(stored() ?? []))).catch(toastError)

  inOrder(load).then(finish, toastError)
  createEffect(on(options.changes, () => void refresh(), { defer: true }))
  const unsaved = () => draft() && savingOf(draft()!).label
  const unfollow = maps.follow({ projectId: options.projectId, unsaved, finish })
  onCleanup(() => {
    gone = true
    void finish().then(unfollow)
  })

  return {
    stored,
    /** Undefined until it has loaded. */
    value,
    problem,
    isSaved: () => draft() === undefined,
    type,
    /** Saves at once, as after a choice in a list. */
    set(next: NonNullable<Value>): Promise<void> {
      type(next)
      return finish()
    },
    finish,
    /** For the form's `onFocusOut`. Within a `data-one-field`, and in another window, the typing may go on. */
    leave: ({ target, relatedTarget }: FocusEvent) => {
      const field = (target as Element).closest('[data-one-field]')
      const isFinished = document.hasFocus() && !field?.contains(relatedTarget as Node | null)
      const left = draft()
      // Not if the click itself changed the form: saving would drop the empty row that it has just added.
      afterClick(() => left && draft()?.value === left.value && void saveSoon(isFinished))
    },
  }
}

/** Saves what a tab that is gone had typed into such forms. What cannot be saved waits for its form to say why. */
export function saveAbandonedDrafts(): void {
  const { maps, formDrafts, report } = useServices()

  async function save(draft: unknown): Promise<boolean> {
    const { saving } = (draft ?? {}) as { saving?: Saving }
    if (!saving) return false
    return maps.save(saving.projectId, saving.label, saving.edits).then(Boolean, () => false)
  }
  const saveAll = () => void formDrafts.saveAbandoned(save).catch(report)
  saveAll()
  window.addEventListener('focus', saveAll)
  onCleanup(() => window.removeEventListener('focus', saveAll))
}
