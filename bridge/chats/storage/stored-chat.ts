import { EventEmitter } from 'node:events'
import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { sectionKinds } from '#core/chat/header'
import { permissionModes } from '#core/permissions/types'
import { GrantFields } from '#core/protocol/chat-calls'
import { log } from '../../base/log'
import { DamagedFile, StoredFile } from '../../base/stored-file'

const texts = z.array(z.string())

export const Grants = z.array(GrantFields)

export const Permissions = z.object({ mode: z.enum(permissionModes), allow: texts, ask: texts, deny: texts })

const Message = z.object({
  id: z.string(),
  kind: z.enum(sectionKinds).exclude(['Assistant']).default('User'),
  /** As the transcript shows it. */
  text: z.string(),
  /** What the model gets instead, as for a custom command. */
  prompt: z.string().optional(),
  /** The path of the chat that sent it. */
  from: z.string().optional(),
  /** False for what a chat or Vibeward wrote. */
  typed: z.boolean(),
  images: texts.default([]),
  /** Not sent until the person releases it, as while they edit it. Later messages wait too. */
  held: z.boolean().optional(),
})
export type Message = z.output<typeof Message>

/** What a tree of chats has done since the person last wrote in it. */
const Budget = z.object({
  wakes: z.number(),
  workers: z.number(),
  /** By the ids of sender and receiver. */
  messages: z.record(z.string(), z.number()),
  /** The limit that it ran into. */
  halted: z.string().optional(),
})
export type Budget = z.output<typeof Budget>

/** Loose, since the features' slices lie beside these fields. */
export const ChatFields = z.looseObject({
  projectId: z.string(),
  path: z.string(),
  /** Its paths before renames, which agents may still use. */
  formerPaths: texts.optional(),
  /** Finds the chat again if its file was renamed while the bridge was off. */
  identity: z.string().optional(),
  /** The new path, stored before Vibeward renames the file, so that a crash cannot lose the chat. */
  movingTo: z.string().optional(),
  /** Earlier paths that links in other files may still hold. */
  stillLinkedAs: texts.optional(),
  /** It was made in this project, though its folder holds other projects' chats too. */
  isMadeHere: z.boolean().optional(),

  confirmed: z
    .object({
      permissions: Permissions,
      env: texts,
      delegatedScope: texts,
      outsideFolder: z.string().optional(),
    })
    .optional(),
  grants: Grants.default([]),
  /** The mode to return to once a plan is approved. */
  modeBeforePlan: z.enum(permissionModes).optional(),
  /** Its agent chose plan mode, and not the person. */
  plansUnasked: z.boolean().optional(),

  /** The attached images that go with the next message. */
  images: texts.default([]),
  queue: z.array(Message).default([]),
  /** The latest messages, each with the place of its section in the file. */
  sent: z.array(z.object({ id: z.string(), stamp: z.string(), nth: z.number() })).default([]),
  /** The ids of the latest queued messages that went back into the draft. */
  returned: texts.optional(),
  /** The chats that made it or sent it a request. The topmost of them keeps the `budget`. */
  orchestrators: texts.optional(),
  budget: Budget.optional(),

  turnOpen: z.boolean().default(false),
  failed: z.boolean().default(false),
  unread: z.boolean().default(false),
  cost: z.number().default(0),
  tokens: z.number().default(0),
  contextWindow: z.number().optional(),
  todos: z
    .array(
      z.object({
        id: z.string().optional(),
        text: z.string(),
        status: z.enum(['pending', 'in_progress', 'completed']),
      }),
    )
    .default([]),

  /** The id of a fork's source. */
  forkOf: z.string().optional(),
  /** Where in its source's session a fork begins. */
  forkPoint: z.string().optional(),
  /** For a fork without a `forkPoint`: the session whose end it begins at. */
  forksEndOf: z.string().optional(),
  /** Its next session starts from the transcript. */
  replaysTranscript: z.boolean().optional(),
})
export type ChatFields = z.output<z.ZodObject<typeof ChatFields.shape>>

const format = 2
const namesInFormat1: Record<string, string> = { drivers: 'orchestrators', heard: 'lastReceived' }
const InAnyFormat = z
  .record(z.string(), z.unknown())
  .transform((data) =>
    Object.fromEntries(Object.entries(data).map(([key, value]) => [namesInFormat1[key] ?? key, value])),
  )
  .pipe(ChatFields)

/**
 * What is stored of a chat in the data folder, because an agent could write it in the chat's own file.
 * It exists for closed chats too. Nothing is written until something changes.
 */
export class StoredChat<Fields extends ChatFields = ChatFields> extends EventEmitter<{ change: [] }> {
  readonly #file: StoredFile<ChatFields>

  constructor(
    readonly id: string,
    /** The chat's own folder within the data folder. */
    readonly folder: string,
    location: { projectId: string; path: string },
  ) {
    super()
    const path = join(folder, 'memory.json')
    const open = () => new StoredFile<ChatFields>(path, format, InAnyFormat, ChatFields.parse(location))
    try {
      this.#file = open()
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error
      // Empty state is safe, since it holds no confirmed permissions, and it lets the chat open.
      log(`${path} was damaged and has been set aside`)
      renameSync(path, `${path}.damaged`)
      this.#file = open()
    }
  }

  get data(): Readonly<Fields> {
    return this.#file.data as Fields
  }

  /** Throws, changing nothing, if the disk refuses. */
  save(changes: Partial<Fields>): void {
    this.replace({ ...this.data, ...changes })
  }

  /** For bookkeeping that a full disk must not stop: the change is then held until the bridge ends. */
  saveOrHold(changes: Partial<Fields>): void {
    this.#file.writeOrHold({ ...this.data, ...changes })
    this.emit('change')
  }

  replace(fields: ChatFields): void {
    this.#file.write(fields)
    this.emit('change')
  }

  /**
   * Declares a feature's own fields, each optional or with a default, and gives a way to reach them.
   * They lie in the same file as the kernel's, so that one write can change both.
   */
  static slice<Shape extends z.ZodRawShape>(shape: Shape) {
    const schema = z.object(shape)
    const checked = new WeakSet<StoredChat>()
    return (stored: StoredChat) => {
      if (!checked.has(stored)) {
        checked.add(stored)
        const { data, error } = schema.safeParse(stored.data)
        if (error) log(`Part of the state of ${stored.data.path} was damaged and starts afresh`, error)
        const others = Object.entries(stored.data).filter(([key]) => !(key in shape))
        stored.#file.hold({ ...(Object.fromEntries(others) as ChatFields), ...(data ?? schema.parse({})) })
      }
      return stored as StoredChat<ChatFields & z.output<typeof schema>>
    }
  }
}
