import { expect, test } from 'vitest'
import { ticket } from '../../../e2e/support/plan'
import { repositoryBridge } from '../../../e2e/support/repository-bridge'
import { callFeature } from '../../chats/feature'

test('tickets start in worktrees of their own, and a blocked one once the other is done', async () => {
  const { kernel, settings, projectId, editMap, shell, nextTurn } = repositoryBridge()
  settings.set('adapter', 'fake')
  const [parser, docs] = [ticket('Parser', 1), ticket('Docs', 2, { dependsOn: ['parser'] })]
  const others = [
    ticket('Logo', 3),
    ticket('Old', 4, { status: 'done' }),
    ticket('Hen', 5, { dependsOn: ['egg'] }),
    ticket('Egg', 6, { dependsOn: ['hen'] }),
  ]
  editMap([parser, docs, ...others].map((next) => ({ next })))
  const ticketIds = ['docs', 'parser', 'logo', 'old', 'hen']
  expect(await callFeature(kernel.features, 'tickets.start', { projectId, ticketIds }, () => {})).toEqual({
    started: ['parser', 'logo'],
    waiting: ['docs'],
    problems: [expect.stringMatching(/^Old: .*To do/), expect.stringContaining('Hen → Egg → Hen')],
  })
  for (const name of ['Parser', 'Logo']) expect((await nextTurn()).prompt.text).toContain(`Ticket: ${name}`)

  shell('touch parser.js; git add -A; git commit -qm Parser')
  editMap([{ base: parser, next: { ...parser, status: 'done' } }])
  expect((await nextTurn()).prompt.text).toContain('Ticket: Docs')
  expect(shell('ls .vibing/worktrees/docs')).toContain('parser.js')
  expect(await callFeature(kernel.features, 'tickets.waiting', { projectId }, () => {})).toEqual([])
})

test('a plan whose order cannot hold is refused', async () => {
  const { newChat, send, nextTurn } = repositoryBridge()
  await send(newChat(), 'Plan it')
  const turn = await nextTurn()
  const propose = (...tickets: object[]) => turn.call('nvim_propose_phase', { name: 'Search', tickets })
  await expect(propose({ name: 'A', after: ['B'] }, { name: 'B', after: ['A'] })).rejects.toThrow('A → B → A')
  await expect(propose({ name: 'A', after: ['C'] })).rejects.toThrow('no ticket of this plan')
  await expect(propose({ name: 'A' }, { name: 'A' })).rejects.toThrow('a name of its own')
})
