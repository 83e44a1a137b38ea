import { once } from 'node:events'
import { connect } from 'node:net'
import { join } from 'node:path'
import fc from 'fast-check'
import { appCalls } from '#core/protocol/app-calls'
import { seed, soaking } from '../soak/seed'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { chatFile } from '../support/chat-files'
import { expect, test } from '../support/fixtures'
import { shapedLike } from '../support/shaped'

/** What a mistake in our own code says, as opposed to a refusal. */
const slip =
  /Cannot (read|set|destructure|convert)|is not (a function|iterable|defined)|call stack|must be of type|Invalid (array length|string length|time value)/

test('any call in the right shape is answered or refused in words, and junk ends only its own socket', async ({
  machine,
}) => {
  machine.write('.vibing/chat/a.md', chatFile())
  const client = await AppClient.pair(await machine.startBridge())
  const chat = await ChatDriver.open(client, '.vibing/chat/a.md')
  const commands = (await chat.call('commands')).map(({ name }: any) => name)
  const known: Record<string, string[]> = {
    projectId: [client.projectId],
    id: [chat.id],
    writer: ['wfuzz'],
    epoch: [''],
    name: [
      ...commands.filter((name: string) => name !== 'delete'),
      'revert',
      'keep',
      'comment',
      'unrevert',
      'constructor',
    ],
  }
  const awkward = [
    '',
    'a',
    'src/greet.js',
    '__proto__',
    'constructor',
    '\0',
    '\ud83d',
    '[',
    '{}',
    '\n## User\n',
    '/help',
  ]
  // The project stays untrusted and where it is, so nothing runs and nothing outside it is read.
  const calls = Object.entries(appCalls)
    .filter(([name]) => !/^(projects|pairings|health)\.|^settings\.set/.test(name))
    .map(([name, { params }]) =>
      fc.tuple(
        fc.constant(name),
        shapedLike(params, (field) => known[field] ?? awkward),
      ),
    )
  const slips = new Set<string>()
  let answered = 0
  const sampled = fc.sample(fc.oneof(...calls), { seed, numRuns: soaking ? 10_000 : 400 })
  for (const [name, params] of sampled) {
    await client.call(name, params).then(
      () => answered++,
      ({ message }) => slip.test(message) && slips.add(`${name} ${JSON.stringify(params)}: ${message}`),
    )
  }
  expect([...slips]).toEqual([])
  expect(answered).toBeGreaterThan(sampled.length / 4)

  const junk = fc.oneof(fc.uint8Array({ minLength: 1 }), fc.json()).map((each) => Buffer.from(each))
  for (const bytes of fc.sample(junk, { seed, numRuns: soaking ? 1000 : 30 })) {
    const socket = connect(join(machine.data, 'run/bridge.sock'))
    socket.resume().write(Buffer.concat([bytes, Buffer.from('\n{}\n')]))
    await once(socket, 'close')
  }
  expect((await machine.vibeward('status')).code).toBe(0)
})
