import type { Text } from '@codemirror/state'
import { z } from 'zod'
import { rebasedEdit } from '#core/chat/merge'
import { limits, refuseOver } from '#core/protocol/limits'
import type { Chat } from '../../chats/chat'
import { bufnr, count, existingFile, inEditor, luaTool, type NvimContext } from './nvim-context'
import { defineTool } from '../../mcp/tool'

/** What each chat's agent last read of a chat, so that writing it back changes only what it edited. */
const lastRead = new WeakMap<Chat, { of: Chat; text: Text }>()

/** With no Neovim, the current buffer is the calling chat. */
export function chatOrBuffer(context: NvimContext, number: number | undefined): Chat | number {
  if (number) return context.addresses.atBufnr(context.chat, number) ?? number
  return context.editors.of(context.chat) ? 0 : context.chat
}

function tailOf(lines: string[], wanted: number | undefined, total = lines.length): string {
  const tail = wanted ? lines.slice(-wanted) : lines
  const text = tail.join('\n')
  refuseOver(limits.messageBytes, Buffer.byteLength(text), 'Ask for less with tail_lines: this text')
  return tail.length < total ? `${text}\n\n[The last ${tail.length} of ${total} lines]` : text
}

function readChat(
  reader: Chat,
  chat: Chat,
  tail: number | undefined,
  lastSection: boolean | undefined,
): string {
  const { document } = chat.file
  const linesFrom = (at: number) => document.text.sliceString(at).replace(/\n$/, '').split('\n')
  const all = linesFrom(0)
  if (!tail && !lastSection) lastRead.set(reader, { of: chat, text: document.text })
  const section = lastSection ? document.lastSection(({ unsent }) => !unsent) : undefined
  return `${tailOf(section ? linesFrom(section.from) : all, tail, all.length)}\n\n${statusLine(chat)}`
}

const statusLine = ({ status }: Chat) => `[Chat status: ${status}]`

function writeChat(writer: Chat, chat: Chat, given: string): void {
  const read = lastRead.get(writer)
  const current = chat.file.document.toString()
  const text = given.replace(/\n\n\[Chat status: \w+\]\s*$/, '')
  const base = read?.of === chat ? read.text.toString() : current
  // The blank lines of an empty draft are easily lost or added to on the way.
  const ending = base.slice(base.trimEnd().length)
  chat.file.edit(rebasedEdit(base, text.trimEnd() + ending, current), 'agent')
  lastRead.delete(writer)
}

export const bufferTools = [
  defineTool(
    'nvim_get_buffer',
    "A Neovim buffer's text, unsaved changes included; or a chat's, with its status. With no Neovim and no argument, this chat.",
    {
      bufnr: bufnr.optional(),
      file_path: z.string().optional().describe('Of a chat'),
      tail_lines: count.optional(),
      last_section: z.boolean().optional().describe("Only a chat's latest message"),
    },
    async (args, context: NvimContext) => {
      const target = args.file_path
        ? context.addresses.atPath(context.chat.projectId, args.file_path)
        : chatOrBuffer(context, args.bufnr || context.judgedBuffer('nvim_get_buffer'))
      return typeof target === 'number'
        ? tailOf(await inEditor<string[]>(context, 'buffers.lines', target), args.tail_lines)
        : readChat(context.chat, target, args.tail_lines, args.last_section)
    },
  ),
  defineTool(
    'nvim_set_buffer',
    "Replace a buffer's whole text, without saving. In a chat, what was added since you read it is kept.",
    { lines: z.string(), bufnr: bufnr.optional() },
    async (args, context: NvimContext) => {
      const target = chatOrBuffer(context, args.bufnr || context.judgedBuffer('nvim_set_buffer'))
      if (typeof target !== 'number') writeChat(context.chat, target, args.lines)
      else await inEditor(context, 'buffers.replace', target, args.lines.replace(/\r?\n$/, '').split(/\r?\n/))
      return 'The buffer was changed.'
    },
  ),
  defineTool(
    'nvim_get_info',
    "The current buffer's number, file, filetype and modified flag, and this chat's buffer number.",
    {},
    async (_, context: NvimContext) =>
      JSON.stringify({
        ...(await inEditor<object>(context, 'buffers.info')),
        chat_bufnr: context.addresses.bufnrOf(context.chat, context.chat),
      }),
  ),
  luaTool('nvim_list_buffers', 'The loaded buffers.', {}, 'buffers.list'),
  luaTool(
    'nvim_load_buffer',
    'Load a file without showing it, as for the LSP tools. Returns its bufnr.',
    { filepath: z.string() },
    'buffers.load',
    (args, context) => [existingFile(context, args.filepath)],
  ),
  luaTool(
    'nvim_get_visual_selection',
    "The user's current or last selection: its range and text.",
    {},
    'buffers.selection',
    (_, context) => [context.judgedBuffer('nvim_get_visual_selection') ?? 0],
  ),
  defineTool(
    'nvim_execute',
    'Run an Ex command and return its output. It needs the same permission as Bash.',
    { command: z.string() },
    async (args, context: NvimContext) =>
      (await inEditor<string>(context, 'buffers.execute', args.command)) || 'It ran, with no output.',
  ),
]
