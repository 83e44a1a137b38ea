import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import { replyKeys, type Section } from '#core/chat/document'
import { revertOf } from '#core/chat/diffs/verdicts'
import type { CommandResult } from '#core/protocol/chat-calls'
import { wasSteered } from '#core/chat/reply/steering'
import type { Rewind } from '#core/protocol/undo-calls'
import { someOf } from '#core/text/lists'
import type { Chat } from '../../../chats/chat'
import { refuseWhileResponding } from '../../../chats/command'
import { partsOfReplies } from '../../../chats/transcript'
import { mostNamed } from '../news'
import { changesOf } from '../stored'
import type { WithVerdicts } from '../needs'
import { pickFor } from '../revert/question'
import { revertTurns, type RevertOutcome } from '../revert/reverting'
import { backOn, filesIn, reportOf } from '../wording'
import { droppedFile, excerptOf, sentRange, type Dropped } from './dropped-turns'
import { emptySession, moveSession, placeAbove } from './session'

/** A message, and the key of the reply to it. */
interface Point {
  index: number
  section: Section
  turn: string
}

/** The messages that a rewind can go back to. One that steered a running turn is left out. */
function pointsIn({ file: { document }, sidecar }: Chat): Point[] {
  const keys = replyKeys(document.headers())
  const cutShort = new Set<string | undefined>(sidecar.turns.filter(wasSteered).map(({ key }) => key))
  return document.sections().flatMap((section, index) => {
    const turn = keys[index + 1]
    return turn && !keys[index] && !cutShort.has(keys[index - 1]) ? { index, section, turn } : []
  })
}

export function pickMessage(chat: Chat): CommandResult {
  refuseWhileResponding(chat, 'rewind')
  const { document } = chat.file
  const options = pointsIn(chat).map(({ section, turn }, at) => ({
    argument: JSON.stringify({ turn }),
    label: `${at + 1}. ${excerptOf(document.message(section))}`,
  }))
  if (options.length === 0) throw new Error('There is nothing to rewind until the first reply has finished.')
  return { pick: { title: 'Rewind to before', command: 'rewind', options: options.reverse() } }
}

export async function rewind(
  needs: WithVerdicts,
  chat: Chat,
  { turn, what, ...consent }: Rewind,
): Promise<CommandResult> {
  refuseWhileResponding(chat, 'rewind')
  const point = pointsIn(chat).find((each) => each.turn === turn)
  if (!point)
    throw new Error('That message began no turn, or is no longer in the chat. Rewind to the one above it.')
  const { document } = chat.file
  const changes = partsOfReplies(document, document.sections().slice(point.index)).filter(
    (part) => part.kind === 'changes',
  )
  const changed = [...new Set(changes.flatMap(({ files }) => files))]

  if (!what) {
    const choices = { both: 'Code and conversation', conversation: 'Conversation only', code: 'Code only' }
    const options = Object.entries(
      changed.length > 0 ? choices : { conversation: 'Conversation (no code changed since)' },
    )
    const title = `Rewind to before "${excerptOf(document.message(point.section)).slice(0, 40)}"`
    return {
      pick: {
        title,
        options: options.map(([key, label]) => ({ argument: JSON.stringify({ turn, what: key }), label })),
      },
    }
  }
  if (what !== 'code' && chat.field('subagent_id'))
    throw new Error(
      'This chat shares its session with the one that started the subagent, so only its code can be rewound.',
    )
  if (what !== 'code' && needs.chats.addedToSummary(chat.stored).pending)
    throw new Error('Cancel the message that waits to be sent, then rewind.')

  const { revertNews } = changesOf(chat.stored).data
  let code: RevertOutcome = { files: [], left: [] }
  if (what !== 'conversation') {
    code = await revertTurns(
      needs,
      chat,
      changes.flatMap(({ patch }) => patch ?? []),
      consent,
    )
    if (code.question) return pickFor(code.question, 'rewind', { turn, what, ...consent })
    const withoutDiff = changes.flatMap(({ patch, files }) => (patch ? [] : files))
    code.left.push(...[...new Set(withoutDiff)].map((file) => `${file} has no patch.`))
  }
  const reverted = code.id && `Reverted ${filesIn(code.files)}.${backOn(code.checkedOut)}`
  if (what === 'code') {
    const undo = code.id ? { name: 'unrevert', argument: JSON.stringify({ revert: code.id }) } : undefined
    return { ...reportOf(reverted ?? 'No file was reverted.', code.left), undo }
  }

  const stillChanged = changes.flatMap(({ patch, files }) => {
    const verdicts = patch ? needs.verdicts.byFile(chat.projectId, patch) : undefined
    return files.filter((file) => !verdicts?.get(file)?.every(revertOf))
  })
  const id = randomUUID()
  await dropTurns(needs, chat, turn, id, { revert: code.id, revertNews })
  const { document: rewound } = chat.file
  const keys = new Set(replyKeys(rewound.headers()))
  const text = rewound.toString()
  const news = (changesOf(chat.stored).data.revertNews ?? [])
    .filter(({ patch }) => text.includes(patch))
    .map((each) => (keys.has(each.toldIn) ? each : { ...each, toldIn: undefined }))
  const line = `Changed in later turns, which the user took out of this conversation: ${someOf([...new Set(stillChanged)], mostNamed)}`
  if (stillChanged.length > 0) news.push({ revert: id, patch: basename(changes[0]?.patch ?? ''), line })
  changesOf(chat.stored).save({ revertNews: news })

  const undo = { name: 'unrewind', argument: JSON.stringify({ chatId: chat.id, id }) }
  return { ...reportOf(['Rewound the conversation.', reverted].filter(Boolean).join(' '), code.left), undo }
}

async function dropTurns(
  needs: WithVerdicts,
  chat: Chat,
  turn: string,
  id: string,
  { revert, revertNews }: Pick<Dropped, 'revert'> & Pick<Dropped['memory'], 'revertNews'>,
): Promise<void> {
  await needs.sessions.end((warm) => warm.chat === chat)
  // From here to the edit nothing is awaited, so that no other edit moves the text.
  const point = pointsIn(chat).find((each) => each.turn === turn)
  if (!point) throw new Error('That message was deleted meanwhile.')
  const { document } = chat.file
  const [{ from, to }, { section, index }] = [sentRange(chat), point]
  const keys = new Set(replyKeys(document.headers()).slice(index))
  const records = chat.sidecar.turns.filter(({ key }) => keys.has(key))
  const first = records.find(({ key }) => key === turn)
  const place = first?.beganAfresh ? emptySession : placeAbove(chat, index)
  const { forkPoint, forksEndOf, replaysTranscript, todos, images } = changesOf(chat.stored).data
  const message = document.message(section)
  droppedFile(chat, id).write({
    at: Date.now(),
    message,
    kept: document.text.sliceString(from, section.from),
    dropped: document.text.sliceString(section.from, to),
    records,
    sessionId: chat.field('session_id'),
    forkedFrom: chat.field('forked_from'),
    memory: { forkPoint, forksEndOf, replaysTranscript, todos, revertNews },
    revert,
  })

  chat.file.edit({ from: section.from, to })
  moveSession(needs, chat, place)
  // What another chat wrote must not come back as the person's own words.
  if (section.header.kind === 'User')
    chat.editDraft(chat.draft, [message, chat.draft].filter(Boolean).join('\n\n'))
  await chat.file.save()
  chat.sidecar.dropTurns(records.map(({ key }) => key))
  changesOf(chat.stored).save({ todos: [], images: [...(first?.images ?? []), ...images] })
}
