import { expect, test } from 'vitest'
import { ticket } from '../../e2e/support/plan'
import { repositoryBridge } from '../../e2e/support/repository-bridge'
import { callFeature } from '../chats/feature'
import { Editor } from './editor'
import { pickTicket } from './pickers'

test('marked tickets start together, and one that is then started by hand waits no longer', async () => {
  const { kernel, maps, settings, projectId, editMap, nextTurn } = repositoryBridge()
  settings.set('adapter', 'fake')
  const tickets = [ticket('Parser', 1), ticket('Docs', 2, { dependsOn: ['parser'] }), ticket('Logo', 3)]
  editMap(tickets.map((next) => ({ next })))
  const call: Editor['call'] = (name, params) => callFeature(kernel.features, name, params, () => {})
  const notices: string[] = []
  function pick(...answers: string[]) {
    const ask = async (_request: string, _prompt: string, labels: string[]) => {
      const answer = answers.shift() ?? 'nothing'
      return labels.findIndex((label) => label.startsWith(answer)) + 1
    }
    const editor = {
      needs: kernel,
      call,
      link: { ask },
      openProject: () => kernel.projects.get(projectId),
      notify: (text: string) => notices.push(text),
      openChat: async () => {},
    }
    return pickTicket(Object.setPrototypeOf(editor, Editor.prototype), maps)
  }

  await pick('Parser', 'Mark it', '[ ] Logo', '[ ] Docs', '[x] Logo', 'Start 2 tickets')
  expect(notices).toEqual(['Started 1 ticket. 1 is blocked, and waits.'])
  expect((await nextTurn()).prompt.text).toContain('Ticket: Parser')

  await pick('Parser', 'Mark it', 'Start 1 ticket')
  expect(kernel.chats.list(projectId).map((chat) => chat.ticket)).toEqual(['parser'])

  expect(await call('tickets.waiting', { projectId })).toEqual([{ id: 'docs' }])
  await pick('Docs', 'Start here')
  expect(await call('tickets.waiting', { projectId })).toEqual([])
})
