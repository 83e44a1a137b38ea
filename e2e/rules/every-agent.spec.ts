import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { backends } from '../../bridge/agents/backends'
import { installAcpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { putRecords } from '../support/map-records'
import { forbids, mapped } from '../support/rules'
import { use } from '../support/script'

test('every agent that breaks a rule is refused in the same words', async ({ machine, client }) => {
  installAcpAgents(machine)
  await putRecords(
    client,
    mapped('Logging', 'Log through the logger.', ['src/**'], forbids('text', 'console.log')),
  )
  const file_path = join(machine.project, 'src/loud.js')
  const write = use('Write', { file_path, content: "console.log('Hello')\n" })

  const refusals = await Promise.all(
    backends.map(async ({ id }) => {
      const prompt = `Shout, ${id}`
      // The first try may only be held.
      machine.model.on(prompt, write, write)
      await (await ChatDriver.create(client, id)).turn(prompt)
      return machine.model.last(prompt).toolResults[1]
    }),
  )

  // Each CLI puts a few words of its own around the reason.
  const words = refusals.toSorted((a, b) => a.length - b.length)[0].replace(/\.$/, '')
  expect(words).toMatch(/Logging[^]*console\.log|console\.log[^]*Logging/)
  expect(refusals).toEqual(Array.from({ length: 4 }, () => expect.stringContaining(words)))
  expect(existsSync(file_path)).toBe(false)
})
