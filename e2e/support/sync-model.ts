import fc from 'fast-check'
import { expect } from 'vitest'
import { settle } from '../../core/map/conflicts'
import { newNode } from '../../core/map/new-records'
import type { MapNode, MapRecord } from '../../core/map/records'
import { nextRequest, saveEdits, takeReply, type LocalTables } from '../../core/map/sync/browser-side'
import type { SyncReply, SyncRequest } from '../../core/map/sync/messages'

/** A browser profile's storage, which runs each piece of work as one transaction. */
export type Profile = <Result>(work: (tables: LocalTables) => Promise<Result>) => Promise<Result>

export interface Bridge {
  sync(request: SyncRequest): SyncReply
  records(): Record<string, MapRecord>
  restart(): unknown
  /** Takes the copy that a fault may go back to. */
  copy(): unknown
  /** What may befall the replica. */
  faults: (() => unknown)[]
}

const wire = <Message>(message: Message): Message => JSON.parse(JSON.stringify(message))
/** A conflict's `against` is never shown, so a word that is only there is lost. */
const wordsIn = (value: unknown): string[] =>
  JSON.stringify(value ?? '', (key, part) => (key === 'against' ? undefined : part)).match(/word\d+/g) ?? []

type Step = { action: string; tab: number; id: string; pick: number }

export const histories = fc.array<Step>(
  fc.record({
    action: fc.oneof(
      { weight: 10, arbitrary: fc.constantFrom('open', 'add line', 'change line', 'rename', 'switch') },
      { weight: 3, arbitrary: fc.constantFrom('delete', 'settle') },
      { weight: 16, arbitrary: fc.constantFrom('ask', 'answer', 'take', 'sync') },
      { weight: 4, arbitrary: fc.constantFrom('drop', 'repeat', 'toggle link') },
      { weight: 3, arbitrary: fc.constantFrom('restart', 'copy', 'fault', 'clear profile', 'set clock') },
    ),
    tab: fc.nat(3),
    id: fc.constantFrom('a', 'b', 'c'),
    pick: fc.nat(59),
  }),
  { minLength: 10, maxLength: 70, size: 'max' },
)

async function recordsOf(profile: Profile): Promise<Record<string, MapNode>> {
  const rows = await profile((tables) => tables.allRows())
  return Object.fromEntries(rows.flatMap(({ id, record }) => (record ? [[id, record as MapNode]] : [])))
}

/** Two profiles of two tabs each, a bridge, and a network that drops, repeats and reorders. */
class World {
  profiles: Profile[]
  offline = new Set<Profile>()
  /** What each tab's editor showed when it was opened. */
  shown: Record<string, MapNode | undefined> = {}
  flying: { profile: Profile; request: SyncRequest; reply?: SyncReply }[] = []
  /** Every word that was saved and that nobody who saw it has removed. */
  owed = new Set<string>()
  removed = new Set<string>()
  words = 0
  now = 1000

  constructor(
    readonly bridge: Bridge,
    readonly newProfile: () => Profile,
  ) {
    this.profiles = [newProfile(), newProfile()]
  }

  async edit(tab: number, id: string, change: (node: MapNode, word: string) => MapNode | undefined) {
    const profile = this.profiles[tab % 2]
    const base = this.shown[tab + id] ?? (await recordsOf(profile))[id]
    delete this.shown[tab + id]
    const next = change(base ?? newNode({ id, name: 'New', content: '1\n2\n3\n4\n5' }), `word${++this.words}`)
    if (!base && !next) return
    const copies = (node: unknown, word: string) => wordsIn(node).filter((other) => other === word).length
    for (const word of wordsIn(base)) if (copies(next, word) < copies(base, word)) this.removed.add(word)
    for (const word of wordsIn(next)) this.owed.add(word)
    await profile((tables) => saveEdits(tables, [{ base, next }], this.now))
  }

  /** What only a destroyed store held cannot be owed. What was lost before still is. */
  async forgive(destroy: () => unknown) {
    const held = async () =>
      wordsIn([this.bridge.records(), ...(await Promise.all(this.profiles.map(recordsOf)))])
    const before = await held()
    await destroy()
    this.flying = []
    const left = new Set(await held())
    for (const word of before) if (!left.has(word)) this.owed.delete(word)
  }

  ask = async (profile: Profile) => wire(await profile((tables) => nextRequest(tables, this.now)))
  take = (profile: Profile, request: SyncRequest, reply: SyncReply) =>
    profile((tables) => takeReply(tables, request, wire(reply), this.now))

  async syncFully(profile: Profile) {
    for (let rounds = 0; rounds < 50; rounds++) {
      const request = await this.ask(profile)
      if (!(await this.take(profile, request, this.bridge.sync(request)))) return
    }
    throw new Error('Syncing does not come to an end.')
  }

  async step({ action, tab, id, pick }: Step) {
    const { bridge, offline, flying } = this
    const profile = this.profiles[tab % 2]
    const at = pick % flying.length
    const message = flying[at]
    const spliced = (text: string, remove: number, word: string) =>
      text
        .split('\n')
        .toSpliced(pick % 6, remove, word)
        .join('\n')
    this.now++
    // oxfmt-ignore
    switch (action) {
      case 'open': return void (this.shown[tab + id] = (await recordsOf(profile))[id])
      case 'add line': return this.edit(tab, id, (node, word) => ({ ...node, content: spliced(node.content, 0, word) }))
      case 'change line': return this.edit(tab, id, (node, word) => ({ ...node, content: spliced(node.content, 1, word) }))
      case 'rename': return this.edit(tab, id, (node, name) => ({ ...node, name }))
      case 'switch': return this.edit(tab, id, (node) => ({ ...node, active: !node.active }))
      case 'delete': return this.edit(tab, id, () => undefined)
      case 'settle': return this.edit(tab, id, (node) => (node.conflicts ? settle(node, node.conflicts[0], (['current', 'other', 'both'] as const)[pick % 3]) : node))
      case 'ask': return offline.has(profile) || flying.push({ profile, request: await this.ask(profile) })
      case 'answer': return message && (message.reply = wire(bridge.sync(message.request)))
      case 'take': return message?.reply && flying.splice(at, 1) && this.take(message.profile, message.request, message.reply)
      case 'sync': return offline.has(profile) || this.syncFully(profile)
      case 'drop': return void flying.splice(at, 1)
      case 'repeat': return message && flying.push({ ...message })
      case 'toggle link': return offline.delete(profile) || offline.add(profile)
      case 'set clock': return void (this.now += pick - 40)
      case 'restart': return bridge.restart()
      case 'copy': return bridge.copy()
      case 'fault': return this.forgive(bridge.faults[pick % bridge.faults.length])
      case 'clear profile': return this.forgive(() => ([this.profiles[tab % 2], this.shown] = [this.newProfile(), {}]))
    }
  }
}

/** Plays a history and lets all sync. Every side must then be the same, and hold each word that nobody removed. */
export async function expectNothingLost(history: Step[], bridge: Bridge, newProfile: () => Profile) {
  const world = new World(bridge, newProfile)
  for (const step of history) await world.step(step)
  // A new browser reads every record, and so brings to light any damage that a snapshot hides.
  const [first, second, fresh] = [...world.profiles, newProfile()]
  for (const profile of [fresh, first, second, first, fresh]) await world.syncFully(profile)

  const records = wire(bridge.records())
  for (const profile of [first, second, fresh]) {
    expect(wire(await recordsOf(profile))).toEqual(records)
    expect((await world.ask(profile)).edits).toEqual([])
  }
  const kept = wordsIn(records)
  expect([...world.owed].filter((word) => !world.removed.has(word) && !kept.includes(word))).toEqual([])
}
