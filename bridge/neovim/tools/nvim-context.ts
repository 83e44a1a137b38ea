import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { z } from 'zod'
import { defineTool } from '../../mcp/tool'
import type { Editor } from '../editor'
import { expandHome } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { ChatAddresses } from '../../chats/chat-addresses'
import type { Editors } from '../editors'

interface Caller {
  chat: Chat
  addresses: ChatAddresses
  editors: Editors
}

export interface NvimContext extends Caller {
  /** For a tool that reads or writes "the current buffer": the one that was current when the call was judged. */
  judgedBuffer(tool: string): number | undefined
}

export const count = z.number().int().min(0)
export const line = z.number().int().min(1).describe('From 1')
export const col = count.describe('Bytes, from 0')
export const bufnr = count.describe('0 is the current buffer')
export const winnr = count.describe('From nvim_list_windows; 0 is the current window')

function editorOf({ chat, editors }: Caller): Editor {
  const editor = editors.of(chat)
  if (editor) return editor
  throw new Error(
    'No Neovim is attached to this project. The user can open one in its folder, with the vibing plugin set up.',
  )
}

/** Runs a function of `vibing.tools` in the caller's Neovim. */
export function inEditor<Result = unknown>(
  caller: Caller,
  name: string,
  ...args: unknown[]
): Promise<Result> {
  return editorOf(caller).link.useTool<Result>(name, ...args)
}

export async function asJson(result: Promise<unknown>): Promise<string> {
  return JSON.stringify((await result) ?? { done: true })
}

/** A tool that runs one function of `vibing.tools` and gives its result. By default that gets the call's arguments. */
export function luaTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  lua: string,
  argumentsFor: (
    args: z.output<z.ZodObject<Shape>>,
    context: NvimContext,
  ) => unknown[] | Promise<unknown[]> = (args) => (Object.keys(shape).length > 0 ? [args] : []),
) {
  return defineTool(name, description, shape, async (args, context: NvimContext) =>
    asJson(inEditor(context, lua, ...(await argumentsFor(args, context)))),
  )
}

/** The Neovim buffer for a tool's `bufnr`. A chat that has no buffer yet is loaded into one. */
export async function bufferIn(caller: Caller, number = 0): Promise<number> {
  const editor = editorOf(caller)
  const chat = caller.addresses.atBufnr(caller.chat, number)
  return chat ? (editor.viewOf(chat)?.buffer ?? caller.addresses.show(caller.chat, chat)) : number
}

/** Always absolute, so that Neovim takes it for nothing but a file name. */
export function filePath({ chat }: Caller, path: string): string {
  return resolve(chat.cwd, expandHome(path))
}

export function existingFile(caller: Caller, path: string): string {
  const absolute = filePath(caller, path)
  if (!existsSync(absolute)) throw new Error(`There is no file at ${absolute}.`)
  return absolute
}
