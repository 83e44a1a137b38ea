import { resolve } from 'node:path'
import { isOnBuffer, toolKey } from '#core/permissions/tools'
import type { ToolCall } from '#core/permissions/types'
import type { Chat } from '../chats/chat'
import type { Hooks } from '../chats/hooks'
import { chatOrBuffer } from './tools/nvim-buffers'
import { filePath, inEditor, type NvimContext } from './tools/nvim-context'
import { nvimTools, toolsWithoutEditor } from './tools/nvim-tools'
import { workTreeOf } from '../projects/locate'
import { displayPath, isInside } from '../base/paths'
import type { NeovimServices } from './services'
import { bindTools, toolsFor } from '../mcp/tool'

const mostOpenFiles = 30
const instructions =
  "The vibing-nvim tools read and drive the user's Neovim (unsaved text, selection, LSP, debugger). Look them up when you need them."

const nameOf = ({ tool }: ToolCall) => /^mcp__vibing-nvim__(.*)/.exec(toolKey(tool))?.[1]

/** Neovim's part in a turn: its tools, the files that are open in it, and reloading those that change. */
export function neovimFeature({ needs, editors, hunks }: NeovimServices): Hooks {
  const { chats, addresses, settings, features } = needs
  /** By tool, the buffer that its last call was allowed for. By the time it runs, the current buffer may be the chat. */
  const judged = new WeakMap<Chat, Map<string, number>>()
  const openFilesTold = new WeakMap<Chat, string>()
  const projectsOnceEdited = new Set<string>()
  const contextOf = (chat: Chat): NvimContext => ({
    chat,
    addresses,
    editors,
    judgedBuffer: (tool) => judged.get(chat)?.get(tool),
  })

  async function bufferMeant(chat: Chat, given: number | undefined) {
    const context = contextOf(chat)
    const target = chatOrBuffer(context, given)
    const { bufnr, filename } =
      typeof target === 'number'
        ? await inEditor<{ bufnr: number; filename: string }>(context, 'buffers.info', target)
        : { bufnr: addresses.bufnrOf(chat, target), filename: target.file.path }
    return { bufnr, file_path: filename || undefined }
  }

  function reload(changed: string[]): void {
    for (const editor of editors.all) editor.link.tell('files.reload', changed)
  }

  async function complete(chat: Chat, call: ToolCall): Promise<ToolCall> {
    const [tool = '', { input }] = [nameOf(call), call]
    const completed = (fields: object) => ({ ...call, input: { ...input, ...fields } })
    if (tool === 'nvim_get_buffer' && typeof input.file_path === 'string' && input.file_path !== '')
      return completed({ file_path: addresses.pathOf(chat.projectId, input.file_path), bufnr: undefined })
    if (isOnBuffer(toolKey(call.tool))) {
      const given =
        tool !== 'nvim_get_visual_selection' && typeof input.bufnr === 'number' ? input.bufnr : undefined
      return completed(await bufferMeant(chat, given))
    }
    const opensFile = tool !== '' && typeof input.filepath === 'string'
    return opensFile ? completed({ filepath: filePath(contextOf(chat), String(input.filepath)) }) : call
  }

  /** Where each request carries every tool, the editor's wait for a Neovim. Its instructions then restart the CLI, once. */
  function offersEditor({ backend, projectId }: Chat): boolean {
    if (editors.in(projectId).length > 0) projectsOnceEdited.add(projectId)
    return backend.supports.toolLookup || projectsOnceEdited.has(projectId)
  }

  function toolServer(caller: () => Chat) {
    const own = offersEditor(caller()) ? nvimTools : toolsWithoutEditor
    const tools = [...toolsFor(own, contextOf), ...features.flatMap((feature) => feature.tools ?? [])]
    const server = bindTools({ name: 'vibing-nvim', onDemand: true }, tools, caller)
    return { ...server, complete: (call: ToolCall) => complete(caller(), call) }
  }

  chats.on('filesChanged', (paths = []) => reload(paths)).on('rewound', (chat) => openFilesTold.delete(chat))
  chats.on('rewound', ({ id }) => hunks.forget(id)).on('removed', (id) => hunks.forget(id))

  return {
    launch: {
      options: (chat) => (settings.get('mcp.enabled') && offersEditor(chat) ? { instructions } : undefined),
      toolServers: (caller) => (settings.get('mcp.enabled') ? [toolServer(caller)] : []),
    },

    tool: {
      beforeRun(chat, { calls }) {
        for (const call of calls) {
          const [tool, { bufnr }] = [nameOf(call), call.input]
          if (tool && typeof bufnr === 'number' && isOnBuffer(toolKey(call.tool)))
            judged.set(chat, (judged.get(chat) ?? new Map<string, number>()).set(tool, bufnr))
        }
      },

      afterRun(_chat, { canWrite }) {
        if (canWrite) reload([])
      },
    },

    turn: {
      context(chat, { message }) {
        const editor = editors.of(chat)
        if (!message?.typed || !editor?.viewOf(chat) || !editor.settings.get('chat.auto_context'))
          return undefined
        const tree = chat.worktree ?? chat.project.path
        const names = editor.openFiles
          .filter((path) => isInside(tree, path) && !/\.git\/|node_modules\/|\.md$/.test(path))
          .slice(0, mostOpenFiles)
          .map((path) => displayPath(chat.cwd, path))
        const text = names.length > 0 ? `Open in the user's Neovim: ${JSON.stringify(names)}` : ''
        const isNews = text !== openFilesTold.get(chat) || !chat.field('session_id')
        openFilesTold.set(chat, text)
        return isNews ? text : undefined
      },

      ended(chat, { record }) {
        judged.delete(chat)
        const tree = workTreeOf(chat.cwd) ?? chat.cwd
        if (!record.changes) return
        hunks.turnEnded(chat, record.changes)
        reload(record.changes.files.map(({ path }) => resolve(tree, path)))
        editors.redraw(chat.projectId)
      },
    },
  }
}
