import { expect, test } from 'vitest'
import { z } from 'zod'
import { scratchTree } from '../../../e2e/support/scratch-tree'
import { StoredChat } from './stored-chat'

const location = { projectId: 'p', path: 'chat.md' }
const folderWith = (data: object) =>
  scratchTree({ 'memory.json': JSON.stringify({ format: 1, data: { ...location, ...data } }) })
const open = (folder: string) => new StoredChat('id', folder, location)

test('format 1 opens under the present names', () => {
  const { data } = open(folderWith({ drivers: ['top'], heard: 'message' }))
  expect(data).toMatchObject({ orchestrators: ['top'], lastReceived: 'message' })
})

test("saving keeps a feature's fields, although that feature never looked at them", () => {
  const folder = folderWith({ pending: { at: 5 } })
  open(folder).save({ unread: true })
  expect(open(folder).data).toMatchObject({ pending: { at: 5 }, unread: true })
})

test('a damaged slice starts afresh, and the rest stays', () => {
  const notesOf = StoredChat.slice({ notes: z.array(z.string()).default([]) })
  expect(notesOf(open(folderWith({ notes: 7, cost: 2 }))).data).toMatchObject({ notes: [], cost: 2 })
})
