import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { parsePatch } from 'diff'
import type { neovimCalls } from '#core/protocol/neovim-calls'
import type { Chat } from '../chats/chat'
import type { Browsers } from '../base/browsers'
import type { Handlers } from '../base/connection'
import { fileNamed } from '../chats/views/viewed-file'
import type { NeovimServices } from './services'
import type { Editor } from './editor'

export function neovimHandlers(
  { needs, editors }: NeovimServices,
  browsers: Browsers,
): Handlers<typeof neovimCalls> {
  editors.on('change', () => browsers.emit('neovim.projects', editors.projectIds))
  return {
    'neovim.projects': () => editors.projectIds,
    async 'neovim.open'({ projectId, chatId, path: name, patch, tool, line: given }) {
      const chat = chatId === undefined ? undefined : needs.chats.get(chatId)
      const editor = chat ? editors.of(chat) : editors.in(projectId)[0]
      if (!editor) throw new Error('No Neovim is attached to this project.')
      const path = chat ? fileNamed(chat, name) : resolve(needs.projects.linked(projectId).path, name)
      if (!path) throw new Error(`${name} is no longer there.`)
      const line =
        given ??
        (chat &&
          (patch ? await firstChange(editor, chat, patch, name) : tool && lineOfTool(chat, tool, path)))
      return editor.link.ask('files.open', { path, line })
    },
  }
}

async function firstChange(
  editor: Editor,
  { id }: Chat,
  patch: string,
  file: string,
): Promise<number | undefined> {
  try {
    const hunk = parsePatch(await editor.call('chat.diff', { id, patch, file }))[0]?.hunks[0]
    return hunk && hunk.newStart + hunk.lines.findIndex((line) => !line.startsWith(' '))
  } catch {
    // The file still opens, at its top.
    return undefined
  }
}

/** Where a call began to read, or where what it wrote stands now. */
function lineOfTool(chat: Chat, { turn, index }: { turn: string; index: number }, path: string) {
  const { offset, new_string: written } = chat.sidecar.tool(turn, index)?.input ?? {}
  if (typeof written !== 'string') return typeof offset === 'number' ? offset : undefined
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n')
  return text.slice(0, Math.max(0, text.indexOf(written))).split('\n').length
}
