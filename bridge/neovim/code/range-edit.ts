import { dirname } from 'node:path'
import { approvalActions, type Ask } from '#core/chat/asks/asks'
import type { ParamsOf } from '#core/protocol/call'
import type { codeCalls, Look } from '#core/protocol/neovim-calls'
import { codeSpan } from '#core/text/code-spans'
import { visible } from '#core/text/visible'
import { displayPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { lastWordsOf } from '../../chats/transcript'
import { workTreeOf } from '../../projects/locate'
import { DoublePresses } from '../chat/double-press'
import { lookOf } from '../chat/look'
import { changedMeanwhile, sendText } from '../chat/sending'
import type { Editor } from '../editor'
import { ensureTrusted } from '../trust'
import { glimpseOf } from './glimpse'

const longestLastWord = 300

/** The chat behind `:VibingEdit` in one buffer, and what that buffer shows of it. */
export class RangeEdit {
  readonly chat: Chat
  readonly #presses = new DoublePresses()
  #shown = ''

  constructor(
    private readonly editor: Editor,
    private readonly buffer: number,
    path: string,
  ) {
    const tree = workTreeOf(dirname(path))
    this.chat = editor.newChat(tree && tree !== workTreeOf(editor.cwd) ? tree : editor.cwd)
    this.chat.on('state', this.#show).on('turnEnded', this.#onTurnEnded).holders.add(this)
  }

  close(): void {
    this.chat.off('state', this.#show).off('turnEnded', this.#onTurnEnded).holders.delete(this)
  }

  async send(asked: ParamsOf<typeof codeCalls.editRange>): Promise<void> {
    const { path, lines, text, diagnostics, prompt } = asked
    const { editor, chat } = this
    await ensureTrusted(editor, chat.projectId)
    // As context, and not in the message, where an `@name` in the code would attach a file.
    const problems = diagnostics.map(
      ({ row, severity, message }) => `Line ${row + 1}, ${severity}: ${message}`,
    )
    for (const entry of [
      { path },
      { path, lines, text },
      { path: '[Diagnostics]', text: problems.join('\n') || 'None.' },
    ])
      await editor.call('chat.addContext', { id: chat.id, ...entry })
    const range = lines.from === lines.to ? `line ${lines.from}` : `lines ${lines.from} to ${lines.to}`
    const where = `This is about ${range} of ${codeSpan(displayPath(chat.cwd, path))}. Edit the file, change nothing else unless you must, and answer in one sentence.`
    // A sentence of its own, since the chat is named after the first one.
    await sendText(editor, chat, `${prompt.trim().replace(/(?<=[\p{L}\d])$/u, '.')}\n\n${where}`, '')
    this.#show()
  }

  answer(option: number, askId: string): void {
    const [ask] = this.chat.asks.all
    this.#presses.refuse(`option ${option}`, askId)
    if (ask?.id !== askId) throw new Error(changedMeanwhile)
    const label = ask.kind === 'question' && ask.questions[0]?.options[option - 1]?.label
    this.chat.asks.answer(
      askId,
      label ? { answers: [label] } : { action: approvalActions[option - 1] ?? 'deny_once' },
    )
  }

  readonly #show = (): void => {
    const look = this.#look()
    if (JSON.stringify(look) !== this.#shown) this.editor.link.tell('code.edit.show', this.buffer, look)
    this.#shown = JSON.stringify(look)
  }

  /** With no notes once the turn is over. */
  #look(): Pick<Look, 'notes' | 'askId' | 'options'> {
    const { chat, editor } = this
    const [ask] = chat.asks.all
    if (!chat.turn) return { notes: [], options: 0 }
    const look = lookOf(chat, editor.needs, editor.settings)
    if (!ask)
      return {
        notes: [['… The agent is at work. :VibingCancel stops it.', 'VibingHint'], ...look.notes],
        options: 0,
      }

    const asked = glimpseOf(ask)
    if (!asked)
      return {
        notes: [['The agent waits for you. :VibingInbox opens its question.', 'VibingWarning']],
        options: 0,
      }
    const prefix = editor.settings.get('keymaps.answer_prefix')
    const keys = labelsOf(ask)
      .slice(0, look.options)
      .map((label, at) => `${prefix}${at + 1} ${visible(label)}`)
    const groupOf = (line: string) =>
      line.startsWith('+') ? 'Added' : line.startsWith('-') ? 'Removed' : 'VibingWarning'
    const notes = asked.map((line): Look['notes'][number] => [visible(line), groupOf(line)])
    return { notes: [...notes, [keys.join(' · '), 'VibingHint']], askId: ask.id, options: keys.length }
  }

  readonly #onTurnEnded = (): void => {
    this.#show()
    if (this.editor.viewOf(this.chat)) return
    const said = lastWordsOf(this.chat).at(-1)
    if (!said) return
    const text =
      said.text.length > longestLastWord
        ? `${said.text.slice(0, longestLastWord)}… :VibingChats has the rest.`
        : said.text
    this.editor.notify(visible(text.replace(/^> /gm, '')), said.isError ? 'WARN' : 'INFO')
    if (text === said.text) this.chat.stored.save({ unread: false })
  }
}

function labelsOf(ask: Ask): string[] {
  if (ask.kind === 'question') return ask.questions[0]?.options.map(({ label }) => label) ?? []
  return ask.kind === 'plan'
    ? ['approve', 'keep planning']
    : ['allow once', 'deny', 'allow for this chat', 'deny for this chat']
}
