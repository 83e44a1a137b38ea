import { createSignal } from 'solid-js'
import { unwrap } from 'solid-js/store'
import type { Edit, Kind, MapRecord, RecordOf } from '#core/map/records'
import { saveEdits } from '#core/map/sync/browser-side'
import { oneAtATime } from '#core/protocol/one-at-a-time'
import { toast } from '../ui/toast'
import { createMapSync } from './map-sync'
import { versionsOf, withMapTables } from './map-tables'
import type { StoreParts } from './projects'

const undoSteps = 100
const deletedShown = 200

export interface UndoStep {
  projectId: string
  /** What was done, such as "Delete Auth rules". */
  label: string
  made: Edit[]
  /** Puts back what the step replaced outside the map. */
  afterUndo?: () => void
}

/** A form that saves itself after a pause. */
interface OpenForm {
  projectId: string
  /** What saving it now would be called. Undefined while all is saved. */
  unsaved: () => string | undefined
  finish: () => Promise<void>
}

export type MapStore = ReturnType<typeof createMapStore>

/** Reads and changes spec maps, online or not. For lists, see `createMapHeads`. */
export function createMapStore(parts: StoreParts) {
  const { database, report } = parts
  const [steps, setSteps] = createSignal<UndoStep[]>([])
  /** The steps that Redo can bring back, each with the edits that undoing it made. */
  const [undone, setUndone] = createSignal<UndoStep[]>([])
  const [forms, setForms] = createSignal<OpenForm[]>([])
  const inOrder = oneAtATime()
  const sync = createMapSync(parts)
  let askedToPersist = false
  // Loaded now if no service worker has it cached yet, so that saving still works once the bridge stops.
  if (!navigator.serviceWorker?.controller) import('./checked-edits').catch(() => {})

  async function write(projectId: string, edits: Edit[]): Promise<Edit[]> {
    const checked = (await import('./checked-edits')).checkedEdits(unwrap(edits))
    const made = await withMapTables(database, 'edit', projectId, (tables) =>
      saveEdits(tables, checked, Date.now()),
    )
    sync.sendEdits(projectId)
    // Firefox asks the person, so this waits until there is something to lose.
    if (!askedToPersist) navigator.storage.persist().catch(report)
    askedToPersist = true
    return made
  }

  /**
   * Stores the edits, all or none, as one step of Undo. Give each the `base` that the person saw:
   * whatever has changed since is merged, not overwritten. `done` is shown in a toast with an Undo button.
   */
  async function save(projectId: string, label: string, edits: Edit[], done?: string): Promise<UndoStep> {
    const step = { projectId, label, made: await write(projectId, edits) }
    if (step.made.length === 0) return step
    setSteps((all) => [...all, step].slice(-undoSteps))
    setUndone((all) => all.filter((other) => other.projectId !== projectId))
    if (done) offerUndo(done, step)
    return step
  }

  function offerUndo(text: string, step: UndoStep): void {
    const action = { label: 'Undo', run: () => inOrder(() => undo(step)) }
    toast(text, { action, isOver: () => !steps().includes(step) })
  }

  const lastIn = (all: UndoStep[], projectId: string) => all.findLast((step) => step.projectId === projectId)
  const formsIn = (projectId: string) => forms().filter((form) => form.projectId === projectId)
  const unsavedIn = (projectId: string) =>
    formsIn(projectId)
      .find((form) => form.unsaved())
      ?.unsaved()

  /** Later changes to the same records are kept. */
  async function reverse({ projectId, label, made }: UndoStep): Promise<UndoStep> {
    const edits = made.map(({ base, next }) => ({ base: next, next: base })).reverse()
    return { projectId, label, made: await write(projectId, edits) }
  }

  async function undo(step: UndoStep | undefined): Promise<UndoStep | undefined> {
    if (!step || !steps().includes(step)) return undefined
    const reversed = await reverse(step)
    setSteps((all) => all.filter((other) => other !== step))
    setUndone((all) => [...all, reversed])
    step.afterUndo?.()
    return step
  }

  /** Saves what is being typed first, so that Undo takes that back before any older step. */
  function afterTyping<Result>(projectId: string, run: () => Promise<Result>): Promise<Result> {
    return inOrder(async () => {
      await Promise.all(formsIn(projectId).map((form) => form.finish()))
      if (unsavedIn(projectId)) throw new Error('What you typed cannot be saved. Change that first.')
      return run()
    })
  }

  async function readAll<K extends Kind>(projectId: string, kind: K, ids: string[]): Promise<RecordOf<K>[]> {
    const rows = await database.mapRows.bulkGet(ids.map((id) => [projectId, id]))
    return rows.map((row) => row?.record).filter((record): record is RecordOf<K> => record?.kind === kind)
  }

  async function recordsOf<K extends Kind>(projectId: string, items: { kind: K; id: string }[]) {
    const ids = items.map(({ id }) => id)
    return items[0] ? readAll(projectId, items[0].kind, ids) : []
  }

  return {
    sync,
    save,
    offerUndo,
    /** Leaves out those that are gone. Inside `createLive`, it follows the records. */
    readAll,
    read: async <K extends Kind>(projectId: string, kind: K, id: string) =>
      (await readAll(projectId, kind, [id])).at(0),

    /** Sets fields of records as they are now. */
    async update<K extends Kind>(
      projectId: string,
      label: string,
      items: { kind: K; id: string }[],
      fields: Partial<RecordOf<K>>,
    ) {
      const edits = (await recordsOf(projectId, items)).map((base) => ({
        base,
        next: { ...base, ...fields },
      }))
      return save(projectId, label, edits)
    },

    async remove(projectId: string, label: string, items: { kind: Kind; id: string }[], done: string) {
      const edits = (await recordsOf(projectId, items)).map((base) => ({ base }))
      return save(projectId, label, edits, done)
    },

    /** Lets Undo see a form's unsaved typing, until the returned function is called. */
    follow(form: OpenForm): () => void {
      setForms((all) => [...all, form])
      return () => setForms((all) => all.filter((other) => other !== form))
    },

    /** The labels of what Undo and Redo would do next in this tab. */
    toUndo: (projectId: string) => unsavedIn(projectId) ?? lastIn(steps(), projectId)?.label,
    toRedo: (projectId: string) => lastIn(undone(), projectId)?.label,

    undo: (step: UndoStep) => inOrder(() => undo(step)),
    undoLast: (projectId: string) => afterTyping(projectId, () => undo(lastIn(steps(), projectId))),
    redo: (projectId: string) =>
      afterTyping(projectId, async () => {
        const last = lastIn(undone(), projectId)
        if (!last) return undefined
        const step = await reverse(last)
        setUndone((all) => all.filter((other) => other !== last))
        setSteps((all) => [...all, step])
        return step
      }),

    /** The earlier versions that this browser has seen, newest first. */
    async history<Kept extends MapRecord>(projectId: string, { kind, id }: Pick<Kept, 'kind' | 'id'>) {
      const versions = await versionsOf(database, projectId, id).reverse().toArray()
      return versions.map(({ record }) => record).filter((record): record is Kept => record.kind === kind)
    },

    /** The records last deleted and not back since, newest first. */
    async deleted<K extends Kind>(projectId: string, kind: K): Promise<RecordOf<K>[]> {
      const versions = await database.mapHistory
        .where('[projectId+deletedAt]')
        .between([projectId, 0], [projectId, Infinity])
        .reverse()
        .filter(({ record }) => record.kind === kind)
        .limit(deletedShown)
        .toArray()
      const rows = await database.mapRows.bulkGet(versions.map(({ id }) => [projectId, id]))
      return versions
        .filter(({ id }, at) => !rows[at]?.record && versions.findIndex((other) => other.id === id) === at)
        .map(({ record }) => record as RecordOf<K>)
    },
  }
}
