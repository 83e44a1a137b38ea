import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { gate, say, use } from '../support/script'

test.use({ timezoneId: 'Pacific/Chatham' })

test('what is mentioned, dropped, half answered, steered or scheduled in the app is taken as meant', async ({
  app,
  machine,
  client,
}) => {
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const box = app.getByLabel('Message', { exact: true })
  machine.write('my docs/read me.md', 'Feed the heron.')
  const chat = await ChatDriver.create(client)
  const link = gate()
  await app.routeWebSocket(/link$/, (socket) => {
    const bridge = socket.connectToServer()
    socket.onMessage((frame) => link.wait().then(() => bridge.send(frame)))
  })
  await app.goto(new URL(`/chats/${chat.id}`, app.url()).href)
  const options = [
    { label: 'Fish', description: '' },
    { label: 'Bread', description: '' },
  ]
  const held = gate()
  machine.model.on(
    'Follow',
    use('AskUserQuestion', { questions: [{ question: 'With what?', header: 'Food', options }] }),
    { ...say('Feeding', held.wait), ...use('Bash', { command: 'ls' }) },
  )

  // Typed before the link is up.
  await box.fill('Follow @"read m')
  link.open()
  await app.getByRole('option', { name: 'read me.md' }).click()
  await expect(box).toHaveValue('Follow @"my docs/read me.md" ')
  await box.press('Enter')
  await app.getByLabel('Fish').check()
  expect(machine.model.last('Follow').raw).toContain('Feed the heron.')

  await app.getByLabel('Your own answer').fill('small ones')
  await app.reload()
  await expect(app.getByLabel('Fish')).toBeChecked()
  await button('Answer').click()
  await held.reached
  expect(chat.text).toContain('Fish, small ones')

  await chat.send('Slowly', { steer: true })
  held.open()
  await chat.idle()
  const rewinds = (text: string) => app.locator('.message', { hasText: text }).getByLabel('Rewind to here')
  await expect(rewinds('Follow')).toBeAttached()
  await expect(app.locator('.message', { hasText: 'Slowly' })).toBeAttached()
  await expect(rewinds('Slowly')).toHaveCount(0)

  const dataTransfer = await app.evaluateHandle(() => {
    const dragged = new DataTransfer()
    dragged.items.add(new File(['%PDF'], 'brief.pdf', { type: 'application/pdf' }))
    return dragged
  })
  await box.dispatchEvent('drop', { dataTransfer })
  await expect(app.getByRole('alert')).toContainText('Not attached: brief.pdf.')

  await box.fill('Good morning')
  await button('Schedule').click()
  await button('At 9:00').click()
  const { at } = await chat.until(() => chat.state.pending)
  expect(new Date(at).toLocaleTimeString('en-GB', { timeZone: 'Pacific/Chatham' })).toBe('09:00:00')
  const sent = await app.getByRole('log').locator('time').first().getAttribute('title')
  const ago = await app.evaluate((time) => Date.now() - Date.parse(time!.replace(/\s/g, ' ')), sent)
  expect(Math.abs(ago), 'a message shows its time in the zone of the browser').toBeLessThan(600_000)
})

test('another agent takes over from the last new session, with an effort that it has', async ({
  machine,
  client,
}) => {
  const chat = await ChatDriver.create(client)
  await chat.turn('Remember the walrus')
  await chat.command('new-session')
  await chat.turn('Remember the heron')
  await chat.command('agent', 'codex')
  await chat.turn('What do you know?')
  expect(machine.model.last('What do you know?').raw).toContain('heron')
  expect(machine.model.last('What do you know?').raw).not.toContain('walrus')
  expect(chat.text).toContain('> Codex takes over from here')

  const lacking = chat.state.models.find(({ efforts }: any) => !efforts.includes('max'))
  for (const level of chat.state.efforts) await chat.command('effort', level)
  await chat.command('effort', 'max')
  expect((await chat.command('model', lacking.id)).message).toContain('has no effort "max"')
  await chat.until(() => chat.state.model === lacking.id)
  expect([chat.state.effort, chat.state.efforts]).toEqual([undefined, lacking.efforts])
  await expect(chat.command('effort', 'max')).rejects.toThrow('not an effort of this model')
})
