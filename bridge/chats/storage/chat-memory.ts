import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { sectionKinds } from '#core/chat/header'
import { permissionModes } from '#core/permissions/types'
import { log } from '../../base/log'
import { DamagedFile, StoredFile } from '../../base/stored-file'

const texts = z.array(z.string())

export const Grants = z.array(
  z.object({ action: z.enum(['allow', 'deny']), tool: z.string(), subject: z.string() }),
)

const Permissions = z.object({ mode: z.enum(permissionModes), allow: texts, ask: texts, deny: texts })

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
})
export type Message = z.output<typeof Message>

const Pending = z.object({
  kind: z.enum(['scheduled', 'parked', 'resume']),
  at: z.number(),
  messageId: z.string(),
  /** A digest of the draft as last seen, to tell if it changed while nobody watched. */
  draft: z.string(),
  isAltered: z.boolean().optional(),
  /** How often a usage limit has refused it, and how often it was resumed by itself. */
  rejections: z.number().optional(),
  resumes: z.number().optional(),
})
export type Pending = z.output<typeof Pending>

const ChangedFile = z.object({
  path: z.string(),
  change: z.enum(['added', 'modified', 'deleted', 'renamed']),
  from: z.string().optional(),
  lines: z.object({ added: z.number(), removed: z.number() }).optional(),
  uncertain: z.boolean().optional(),
  patches: texts,
})

/** A chat's wish to be told of a worker's next stop. */
const Watch = z.object({
  id: z.string(),
  /** To name it by, should it be deleted. */
  path: z.string(),
  /** False while a new worker has had no message. */
  hasBegun: z.boolean(),
  hasReported: z.boolean().optional(),
  /** The ask that the watcher knows of. */
  toldOf: z.string().optional(),
  /** What the worker's state no longer shows. */
  happened: z.enum(['failed', 'resumed', 'cut', 'unheard']).optional(),
})
export type Watch = z.output<typeof Watch>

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

/** A line for the agent on what became of its changes. */
const RevertNews = z.object({
  revert: z.string(),
  patch: z.string(),
  file: z.string().optional(),
  line: z.string(),
  /** The reply whose message carried it. */
  toldIn: z.string().optional(),
})
export type RevertNews = z.output<typeof RevertNews>

export const Memory = z.object({
  projectId: z.string(),
  path: z.string(),
  /** Agents go on using the names that they were told. */
  formerPaths: texts.optional(),
  /** Finds the chat again if its file was renamed while the bridge was off. */
  identity: z.string().optional(),
  /** Stored before Vibeward renames it, to the same end. */
  movingTo: z.string().optional(),
  /** Where it was, for as long as links may still say so. */
  stillLinkedAs: texts.optional(),
  confirmed: z
    .object({
      permissions: Permissions,
      env: texts,
      delegatedScope: texts,
      outsideFolder: z.string().optional(),
    })
    .optional(),
  grants: Grants.default([]),
  queue: z.array(Message).default([]),
  /** The latest messages taken in, and how to tell that each reached the file. */
  sent: z.array(z.object({ id: z.string(), stamp: z.string(), nth: z.number() })).default([]),
  /** The ids of the latest queued messages that went back into the draft. */
  returned: texts.optional(),
  turnOpen: z.boolean().default(false),
  failed: z.boolean().default(false),
  unread: z.boolean().default(false),
  cost: z.number().default(0),
  tokens: z.number().default(0),
  contextWindow: z.number().optional(),
  changes: z.object({ count: z.number(), files: z.array(ChangedFile) }).optional(),
  /** Where in its source's session a fork begins. */
  forkPoint: z.string().optional(),
  /** The session of a fork that has no such point, and so begins at that session's end. */
  forksEndOf: z.string().optional(),
  /** Its next session starts from the transcript. */
  replaysTranscript: z.boolean().optional(),
  /** It was made in this project, though its folder holds other projects' chats too. */
  isMadeHere: z.boolean().optional(),
  /** The chat that made it as a worker, and how many such stand above it. */
  madeBy: z.string().optional(),
  depth: z.number().optional(),
  /** What its maker could do when it last looked, to tell when that narrows. */
  makerLimits: z.object({ permissions: Permissions, refusals: Grants }).optional(),
  /** The chats that made it or sent it a request. */
  drivers: texts.optional(),
  /** Entries of its `delegated_scope` that hold only as far as its maker may use them unasked. */
  lentScope: texts.optional(),
  watches: z.array(Watch).optional(),
  budget: Budget.optional(),
  /** The latest message that its CLI is known to have got. */
  heard: z.string().optional(),
  /** How many restarts in a row it went on after. */
  resumptions: z.number().optional(),
  pending: Pending.optional(),
  /** Why the send that was waiting did not go out. */
  notSent: z.string().optional(),
  /** What became of its worktree, which the agent has yet to hear. */
  worktreeNews: z.string().optional(),
  revertNews: z.array(RevertNews).optional(),
  /** To go back to, once a plan is approved. */
  modeBeforePlan: z.enum(permissionModes).optional(),
  /** Its agent chose plan mode, and not the person. */
  plansUnasked: z.boolean().optional(),
  todos: z
    .array(
      z.object({
        id: z.string().optional(),
        text: z.string(),
        status: z.enum(['pending', 'in_progress', 'completed']),
      }),
    )
    .default([]),
  images: texts.default([]),
  context: z
    .array(
      z.object({
        path: z.string(),
        lines: z.object({ from: z.number(), to: z.number() }).optional(),
        text: z.string().optional(),
      }),
    )
    .default([]),
  /** What of the context that session has been given. */
  contextSeen: z.object({ sessionId: z.string(), digests: texts }).optional(),
})
export type Memory = z.output<typeof Memory>

/** What must not be in a chat's file, where an agent could write it. Nothing is stored until something changes. */
export class ChatMemory {
  readonly #file: StoredFile<Memory>

  constructor(
    readonly id: string,
    /** The chat's own folder within the data folder. */
    readonly folder: string,
    place: { projectId: string; path: string },
  ) {
    const path = join(folder, 'memory.json')
    const open = () => new StoredFile(path, 1, Memory, Memory.parse(place))
    try {
      this.#file = open()
    } catch (error) {
      if (!(error instanceof DamagedFile)) throw error
      // Starting afresh grants nothing, and the chat still opens.
      log(`${path} was damaged and has been set aside`)
      renameSync(path, `${path}.damaged`)
      this.#file = open()
    }
  }

  get data(): Readonly<Memory> {
    return this.#file.data
  }

  update(changes: Partial<Memory>): void {
    this.#file.write({ ...this.data, ...changes })
  }

  replace(memory: Memory): void {
    this.#file.write(memory)
  }

  /** For bookkeeping that a full disk must not be able to stop: it then holds until the bridge ends. */
  note(changes: Partial<Memory>): void {
    try {
      this.update(changes)
    } catch (error) {
      this.#file.hold({ ...this.data, ...changes })
      log("A chat's state could not be saved", error)
    }
  }
}
