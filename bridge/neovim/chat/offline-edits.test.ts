import { expect, test } from 'vitest'
import { ChatDocument } from '#core/chat/document'
import { addSection, writeDraft } from '#core/chat/edits'
import { fakeBridge } from '../../../e2e/support/fake-agent'
import { returnQueueToDraft } from '../../chats/messages'
import { mergeOfflineEdits } from './offline-edits'

const header = { kind: 'User', stamp: '2027-01-01 10:00:00' } as const
const edited = (document: ChatDocument, edits: ReturnType<typeof writeDraft>) =>
  document.apply(document.changes(edits))

test.each([
  { saved: '', typedSince: '', draft: 'Fix the tax' },
  { saved: 'Fix th', typedSince: '', draft: 'Fix the tax' },
  { saved: 'Fix the tax', typedSince: '', draft: 'Fix the tax' },
  { saved: 'Fix th', typedSince: 'And', draft: 'Fix the tax\n\nAnd' },
  { saved: '', typedSince: '', returned: 'Fix the tax', draft: 'Fix the tax' },
  { saved: '', typedSince: '', isQueued: true, draft: '' },
])('a message that a killed bridge showed as sent and never saved comes back once: %j', (story) => {
  const chat = fakeBridge().newChat()
  chat.editDraft('', story.saved)
  const onDisk = chat.file.document
  const sent = edited(onDisk, addSection(onDisk, header, 'Fix the tax'))
  const shown = edited(sent, writeDraft(sent, story.typedSince)).toString()
  if (story.returned) chat.editDraft('', story.returned)
  if (story.isQueued)
    chat.stored.save({ queue: [{ id: 'a', kind: 'User', text: 'Fix the tax', typed: true, images: [] }] })

  mergeOfflineEdits(chat, shown, shown, onDisk.toString())
  expect(chat.draft).toBe(story.draft)
})

test('a message that was saved, and then taken out of the file, stays out', () => {
  const chat = fakeBridge().newChat()
  const shown = edited(chat.file.document, addSection(chat.file.document, header, 'Fix the tax')).toString()
  mergeOfflineEdits(chat, shown, shown, shown)
  expect(chat.file.document.toString()).not.toContain('Fix the tax')
})

test('a queued message that was still in the saved draft is not replaced by what was typed next', async () => {
  const chat = fakeBridge().newChat()
  chat.editDraft('', 'Fix the tax')
  chat.stored.save({ queue: [{ id: 'a', kind: 'User', text: 'Fix the tax', typed: true, images: [] }] })
  const onDisk = chat.file.document
  const shown = edited(onDisk, writeDraft(onDisk, 'And test it')).toString()
  await returnQueueToDraft(chat)

  mergeOfflineEdits(chat, shown, shown, onDisk.toString())
  expect(chat.draft).toBe('Fix the tax\n\nAnd test it')
})
