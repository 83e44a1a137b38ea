import type { Socket } from 'node:net'
import { z } from 'zod'
import {
  bufferCalls,
  Hello,
  pluginCalls,
  pluginProtocol,
  type PluginMessage,
} from '#core/protocol/neovim-calls'
import { neovimSettings } from '#core/protocol/settings'
import { build } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'
import { dispatcher, type Dispatch } from '../base/connection'
import { offerLostChats, showAttention } from './attention'
import { bufferHandlers } from './chat/buffer-handlers'
import { keyHandlers } from './chat/key-handlers'
import { codeHandlers } from './code/code-handlers'
import { commandHandlers } from './command-handlers'
import { Editor } from './editor'
import type { NeovimServices } from './services'
import { nestedOptions, readOptions } from './options'
import { PluginLink } from './plugin-link'

type Message = z.infer<typeof PluginMessage>

/** The plugin sends these by itself, to keep its buffers up to date. */
const unprompted = new Set(['patched', 'folds', 'marks', 'mergeUnsaved', 'endEdit'])
const Scheduling = z.object({ name: z.literal('schedule') })
const sends = ({ name, params }: Message) =>
  ['send', 'choose', 'editRange', 'answerEdit'].includes(name) ||
  (name === 'command' && Scheduling.safeParse(params).success)

export function acceptEditor(socket: Socket, services: NeovimServices): void {
  const { needs, editors } = services
  let attached: { editor: Editor; dispatch: Dispatch } | undefined
  const link = new PluginLink(socket, (message) => void answer(message))
  const connection = { emit: () => {}, closed: link.closed }

  function greet({ params, cwd }: Message) {
    const hello = Hello.parse(params)
    if (hello.protocol !== pluginProtocol || hello.build !== build) {
      throw new Error(
        `This plugin and the running bridge (${build}) are different versions. Update and build both, run "vibeward stop", then restart Neovim.`,
      )
    }
    const { options, problems } = readOptions(hello.options)
    needs.settings.setNeovimLayer(options)
    const editor = attached?.editor ?? attach(new Editor(link, { ...hello, options }, needs), cwd)
    editor.greeting.options = options
    const config = nestedOptions((key) => (key in neovimSettings ? editor : needs).settings.get(key))
    return { config, problems }
  }

  function attach(editor: Editor, cwd: string): Editor {
    const handlers = {
      ...bufferHandlers(editor, editors),
      ...keyHandlers(editor),
      ...commandHandlers(editor, services),
      ...codeHandlers(editor, services),
    }
    attached = { editor, dispatch: dispatcher(pluginCalls, handlers) }
    editor.cwd = cwd
    editors.add(editor)
    showAttention(editor)
    offerLostChats(editor)
    link.tell('code.marks.refresh_all')
    return editor
  }

  function run(message: Message): unknown {
    const { name, params, cwd, byAgent, mayBeAgent, debug } = message
    if (name === 'hello') return greet(message)
    if (!attached) throw new Error('The bridge has not accepted this Neovim.')
    const { editor, dispatch } = attached
    const hasMoved = cwd !== editor.cwd
    Object.assign(editor, { cwd, showsTrace: debug })
    if (hasMoved) editors.emit('change')
    if (!unprompted.has(name)) editor.activeAt = performance.now()
    if (byAgent && !(name in bufferCalls) && !unprompted.has(name))
      throw new Error('An editor tool cannot do this; only the person can.')
    if (mayBeAgent && sends(message))
      throw new Error('An editor tool has left code running in this Neovim, so only a typed key can send.')
    // Lua has one empty table for lists and maps.
    return dispatch(name, Array.isArray(params) ? {} : params, connection)
  }

  async function answer(message: Message): Promise<void> {
    const { id } = message
    try {
      const result = await run(message)
      if (id !== undefined) link.tell('link.settle', { id, result })
    } catch (error) {
      link.tell('link.settle', { id, error: messageOf(error) })
    }
  }
}
