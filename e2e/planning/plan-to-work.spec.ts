import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { planRow } from '../support/plan'
import { screenshots } from '../support/screenshots'
import { use } from '../support/script'

test("an agent's plan is accepted as one item, and its tickets start together", async ({
  machine,
  app,
  client,
}) => {
  const button = (name: string) => app.getByRole('button', { name, exact: true })
  const screen = (name: string) =>
    app.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name }).click()
  const tickets = [
    { name: 'Index', criteria: ['It is fast'] },
    { name: 'Ranking', after: ['Index'] },
  ]
  machine.model.on(
    'Plan it',
    use('mcp__vibing-nvim__nvim_propose_phase', { name: 'Search', tickets }),
    'Proposed.',
  )
  await (await ChatDriver.create(client)).turn('Plan it')
  await screen('Review')
  await expect(app.getByText('a phase with 2 tickets')).toBeVisible()
  await screenshots(app, 'plan-proposed')
  await button('Accept').click()

  await screen('Tickets')
  await expect(planRow(app, 'Ranking')).toContainText('blocked')
  await planRow(app, 'Index').getByText('Index').click()
  await button('Link ticket').click()
  await app.getByRole('option', { name: 'Ranking' }).click()
  await expect(app.getByText('would wait for each other: Index → Ranking → Index')).toBeVisible()

  await planRow(app, 'Ranking')
    .getByText('Ranking')
    .click({ modifiers: ['Shift'] })
  await button('Start in worktrees').click()
  await expect(app.getByText('Started 1 ticket. 1 is blocked, and waits.')).toBeVisible()
  await planRow(app, 'Ranking').getByText('Ranking').click()
  await expect(app.getByText('once these are done: Index')).toBeVisible()
  await screenshots(app, 'plan-waiting')
  await expect
    .poll(() => machine.model.requests.some(({ prompt }) => prompt.includes('It is fast')))
    .toBe(true)
})
