import { minuteOf } from '#core/chat/time'
import type { HistoryProgress, Unreadable } from '#core/protocol/history-calls'
import type { Editor } from './editor'
import { ensureTrusted } from './trust'

const progressEveryMs = 2000

/** `:VibingImportHistory`. */
export async function offerHistory(editor: Editor, argument: string): Promise<void> {
  const projectId = editor.openProject().id
  if (argument === 'cancel')
    return (await editor.call('history.cancel', { projectId }))
      ? undefined
      : editor.notify('No import is running.')
  if (argument !== '' && argument !== 'all') throw new Error(`${argument} is not one of: all, cancel.`)
  await ensureTrusted(editor, projectId)
  const { conversations, importedBefore, unreadable } = await editor.call('history.list', { projectId })
  if (conversations.length === 0)
    editor.notify(
      importedBefore > 0
        ? 'Every past conversation is a chat already.'
        : 'This project has no past conversations.',
    )

  const all = { label: `Import all ${conversations.length}`, keys: conversations.map(({ key }) => key) }
  const each = conversations.map(({ key, agent, title, updatedAt }) => ({
    label: `${title.slice(0, 70)} (${agent}, ${minuteOf(updatedAt)})`,
    keys: [key],
  }))
  const choices = each.length > 1 ? [all, ...each] : each
  const chosen =
    argument === 'all' || each.length === 0 ? all : await editor.select('Import a conversation', choices)
  if (!chosen) return
  if (chosen.keys.length > 0) unreadable.push(...(await bringIn(editor, projectId, chosen.keys)))
  const lines = unreadable.map(({ what, problem }) => `- ${what}: ${problem}`)
  if (lines.length > 0) editor.link.tell('ui.show', `# Could not be read\n\n${lines.join('\n')}`)
}

async function bringIn(editor: Editor, projectId: string, keys: string[]): Promise<Unreadable[]> {
  let toldAt = performance.now()
  const { chatIds, unreadable, message } = await editor.call(
    'history.import',
    { projectId, keys },
    (_, progress) => {
      const { done, total } = progress as HistoryProgress
      if (performance.now() - toldAt < progressEveryMs) return
      toldAt = performance.now()
      editor.notify(`Imported ${done} of ${total}. :VibingImportHistory cancel stops it.`)
    },
  )
  editor.notify(message)
  const [only] = chatIds
  if (only && keys.length === 1) await editor.showChat(editor.needs.chats.get(only))
  return unreadable
}
