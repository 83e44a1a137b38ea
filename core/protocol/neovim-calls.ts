import { z } from 'zod'
import type { DiffLine } from '../chat/diffs/diff-lines'
import type { PlacedHunk } from '../chat/diffs/placed-hunks'
import { takes } from './call'
import { contextEntry, lineRange } from './context-calls'
import type { Finding } from './finding'
import type { Completion } from './chat-calls'
import { Id } from './project-calls'
import { windowPositions } from './settings'
import { worktreeFile } from './worktree-calls'

/** Raise it here and in `link.lua` when the messages change: the plugin may come from another install. */
export const pluginProtocol = 1

/** Every message from the plugin. One with an `id` is answered. */
export const PluginMessage = z.object({
  id: z.number().optional(),
  name: z.string(),
  params: z.unknown().optional(),
  cwd: z.string(),
  /** Sent while an editor tool was running. */
  byAgent: z.boolean(),
  /** No key caused it, in a Neovim where an editor tool has left code to run later. */
  mayBeAgent: z.boolean(),
  debug: z.boolean(),
})

export const Hello = z.object({
  protocol: z.number(),
  build: z.string(),
  pid: z.number(),
  environment: z.record(z.string(), z.string()),
  options: z.unknown().optional(),
})

const none = z.object({})
const buffer = z.number()
/** Rows count from 0. */
const row = z.number()

/** What keeps buffers in step. Only these may be sent while an editor tool runs. */
export const bufferCalls = {
  /** With neither `id` nor `path`, a new chat. `base` is the text before the person's offline edits. */
  attach: takes(
    z.object({
      buffer,
      revision: z.number(),
      id: Id.optional(),
      path: z.string().optional(),
      text: z.string(),
      base: z.string().optional(),
      /** The file as the last bridge left it. */
      lastSaved: z.string().optional(),
    }),
  ).returns(),
  detach: takes(z.object({ buffer })).returns(),
  /** Rows `first` up to `last` became `lines`. Edits with one `step` are undone together. */
  edit: takes(
    z.object({
      buffer,
      revision: z.number(),
      first: row,
      last: row,
      lines: z.array(z.string()),
      step: z.number(),
      typing: z.boolean(),
      byAgent: z.boolean(),
      mayBeAgent: z.boolean(),
    }),
  ).returns(),
  /** The edits so far make a whole: Insert mode was left, or a command is over. */
  rest: takes(z.object({ buffer })).returns(),
  /** The edits so far led into Insert mode, as `o` and `cw` do. */
  typing: takes(z.object({ buffer })).returns(),
  patched: takes(z.object({ buffer, revision: z.number() })).returns(),
  /** Answered once the buffer shows all that has happened. */
  shown: takes(z.object({ buffer })).returns(),
  ping: takes(none).returns(),
  /** The person wrote a file. */
  saved: takes(z.object({ path: z.string() })).returns(),
  /** The chat is in view. */
  seen: takes(z.object({ buffer })).returns(),
  save: takes(z.object({ buffer })).returns(),
}

/** What the person does in a chat buffer. */
export const chatKeyCalls = {
  /** Gives true if it answered an ask. */
  send: takes(
    z.object({ buffer, row, askId: Id.optional(), openFiles: z.array(z.string()) }),
  ).returns<boolean>(),
  choose: takes(z.object({ buffer, option: z.number(), askId: Id.optional() })).returns<boolean>(),
  cancel: takes(z.object({ buffer })).returns(),
  /** Gives the row and byte column of the change. */
  undo: takes(z.object({ buffer, count: z.number(), redo: z.boolean() })).returns<number[] | undefined>(),
  /** Lines count from 1 here. `lineCount` is that of the text that they were found in. */
  folds: takes(z.object({ buffer, fromLine: z.number() })).returns<{
    folds: number[][]
    lineCount: number
  }>(),
  /** `from` is a byte column here. */
  complete: takes(z.object({ buffer, row, typed: z.string() })).returns<Completion[]>(),
  changes: takes(z.object({ buffer, row, word: z.string() })).returns<TurnChanges>(),
  diff: takes(z.object({ buffer, patch: z.string(), file: z.string() })).returns<ShownDiff>(),
  /** The viewer's list, with what was kept or reverted. */
  fileList: takes(z.object({ buffer, patch: z.string(), files: z.array(z.string()) })).returns<string>(),
  worktreeDiff: takes(z.object({ buffer, ...worktreeFile })).returns<ShownDiff>(),
  openFile: takes(z.object({ buffer, line: z.string(), word: z.string() })).returns(),
}

/** The `:Vibing` commands. `buffer` is the chat that they are about, if there is one. */
export const commandCalls = {
  command: takes(
    z.object({
      buffer: buffer.optional(),
      name: z.string(),
      argument: z.string().default(''),
      position: z.enum(windowPositions).optional(),
      /** It starts an agent or git. */
      needsTrust: z.boolean().optional(),
    }),
  ).returns(),
  importHistory: takes(z.object({ argument: z.string() })).returns(),
  undoCommand: takes(none).returns(),
  /** Gives the entry as a mention. */
  addContext: takes(z.object({ buffer: buffer.optional(), ...contextEntry })).returns<string>(),
  clearContext: takes(z.object({ buffer: buffer.optional() })).returns(),
  /** One answer outside any chat, for `get_adapter()`. */
  prompt: takes(z.object({ text: z.string() })).returns<string>(),
  pullRequest: takes(z.object({ buffer, title: z.string(), skipsEditing: z.boolean() })).returns(),
  inbox: takes(none).returns(),
  chats: takes(none).returns(),
  tickets: takes(none).returns(),
  /** The file of the project's latest chat. */
  lastChat: takes(none).returns<string | undefined>(),
  /** Markdown about an item of the open picker, counted from 1. */
  preview: takes(z.object({ number: z.number() })).returns<string>(),
  cancelPrompts: takes(none).returns(),
  slashCommands: takes(z.object({ buffer })).returns<Completion | undefined>(),
  ask: takes(z.object({ buffer, text: z.string() })).returns(),
  specs: takes(z.object({ path: z.string() })).returns(),
  specCount: takes(z.object({ path: z.string() })).returns<number>(),
  search: takes(z.object({ argument: z.string() })).returns(),
  appLink: takes(z.object({ buffer: buffer.optional() })).returns<string>(),
  /** A link to the app's form for a new node, holding the text that was picked out from `row` of a chat on. */
  nodeLink: takes(z.object({ buffer, row: z.number().int(), text: z.string() })).returns<string>(),
  health: takes(none).returns<Finding[]>(),
}

const path = z.string()

/** What the person does in the buffer of a file. `text` is the buffer's. */
export const codeCalls = {
  marks: takes(z.object({ path, text: z.string().optional(), isModified: z.boolean() })).returns<FileMarks>(),
  /** `isWhole` acts on all of the turn that changed the file. Gives a place to go to. */
  hunk: takes(
    z.object({
      action: z.enum(['next', 'prev', 'keep', 'revert', 'comment']),
      comment: z.string(),
      isWhole: z.boolean(),
      path,
      row,
      text: z.string(),
    }),
  ).returns<{ path: string; line: number } | undefined>(),
  warmEdit: takes(z.object({ buffer, path })).returns(),
  /** `text` is that of the range. */
  editRange: takes(
    z.object({
      buffer,
      path,
      lines: lineRange,
      text: z.string(),
      diagnostics: z.array(z.object({ row, severity: z.string(), message: z.string() })),
      prompt: z.string(),
    }),
  ).returns(),
  answerEdit: takes(z.object({ buffer, option: z.number(), askId: Id })).returns(),
  cancelEdit: takes(z.object({ buffer })).returns(),
  endEdit: takes(z.object({ buffer })).returns(),
  /** `saved` is what the buffer was edited from. The edits are to `disk`, the last first; `row` is the cursor's. */
  mergeUnsaved: takes(z.object({ path, saved: z.string(), text: z.string(), row })).returns<
    { disk: string; edits: { from: number; to: number; lines: string[] }[]; row: number } | undefined
  >(),
  ruleTemplate: takes(z.object({ path: path.optional(), selected: z.array(z.string()) })).returns<string>(),
  /** A link to the app's form, holding the rule that the text describes. */
  ruleLink: takes(z.object({ text: z.string() })).returns<string>(),
}

export const pluginCalls = { ...bufferCalls, ...chatKeyCalls, ...commandCalls, ...codeCalls }

export interface FileMarks {
  /** The file may have marks: ask again, with its text. */
  needsText?: boolean
  runs: PlacedHunk['runs']
  violations: { row: number; message: string }[]
}

/** For the `gd` viewer: a turn's files, or with no patch the one file's uncommitted `diff`. */
export interface TurnChanges {
  files: string[]
  selected: number
  patch?: string
  diff?: ShownDiff
}

/** One of `lines` for each row of `text`. */
export interface ShownDiff {
  text: string
  lines: DiffLine[]
}

/** All that a chat buffer shows besides its text. */
export interface Look {
  id: string
  path: string
  title: string
  status: string
  statusline: string
  /** Virtual lines, each with its highlight group. */
  notes: [text: string, group: string][]
  /** What the answer keys would answer, and how many of them are bound. */
  askId?: string
  options: number
}

/** Applied only if the buffer is still at `revision`. Columns are bytes, and later edits come first. */
export interface Patch {
  buffer: number
  revision: number
  edits: [row: number, column: number, endRow: number, endColumn: number, lines: string[]][]
  lineCount: number
  /** The notes stand above this row. */
  notesRow: number
  look?: Look
  turnsEnded: number
}

/** What the app may ask about Neovim. */
export const neovimCalls = {
  /** The projects that a Neovim is attached to. */
  'neovim.projects': takes(none).returns<string[]>(),
  /** Opens a file: with `patch` at that turn's first change, with `tool` where that call read or wrote. */
  'neovim.open': takes(
    z.object({
      projectId: Id,
      chatId: Id.optional(),
      path: z.string(),
      patch: z.string().optional(),
      tool: z.object({ turn: z.string(), index: z.number() }).optional(),
      line: z.number().int().optional(),
    }),
  ).returns(),
}

export interface NeovimEvents {
  'neovim.projects': string[]
}
