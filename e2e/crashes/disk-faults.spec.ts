import { join } from 'node:path'
import { canMountDisks, SmallDisks } from './small-disks'
import { quickly } from './soundness'
import { AppClient } from '../support/app-client'
import { ChatDriver } from '../support/chat-driver'
import { test as base, expect } from '../support/fixtures'
import { newNode, putRecords } from '../support/map-records'
import { gate, say } from '../support/script'

const test = base.extend<{ disks: SmallDisks }>({
  disks: async ({ machine }, use) => {
    base.skip(!canMountDisks(), 'This machine lets no one mount a disk of their own.')
    const disks = await SmallDisks.mount(machine)
    await use(disks)
    await disks.unmount()
  },
})

for (const [how, cause] of [
  ['full', 'no space left'],
  ['read-only', 'read-only file system'],
] as const) {
  test(`a ${how} disk is named, loses nothing, and is written to once it can be`, async ({
    machine,
    disks,
  }) => {
    const client = await AppClient.pair(await disks.startBridge())
    await client.call('projects.trust', { id: client.projectId, trusted: true })
    let chat = await ChatDriver.create(client)
    const saved = () => disks.shell(`cat ${chat.path}`)
    async function restart() {
      await disks.startBridge()
      await client.reconnect()
      chat = await ChatDriver.open(client, chat.id)
    }

    // The project's disk: the chat goes on, and outlives the bridge.
    let mend = disks.spoil(join(machine.project, '.vibing'), how)
    const before = saved()
    await expect(ChatDriver.create(client)).rejects.toThrow(cause)
    machine.model.on('Hello', 'An unsaved reply.')
    await expect(chat.send('Hello')).rejects.toThrow(cause)
    await chat.until(() => chat.turns.length > 0)
    await chat.idle()
    await expect(chat.call('draft', { base: '', text: 'A draft' })).rejects.toThrow(cause)
    expect(chat.state.warnings).toEqual([expect.stringContaining(cause)])
    // Each new attempt to save has a temporary file for a moment.
    await expect.poll(() => disks.shell('ls -A .vibing/chat').trim().split('\n'), quickly).toHaveLength(1)
    expect(saved()).toBe(before)
    await machine.stopBridge('SIGKILL')
    await restart()
    expect(chat.text).toMatch(/Hello[^]*An unsaved reply[^]*A draft\n$/)
    await chat.until(() => chat.state.warnings.length > 0)
    mend()
    await chat.until(() => chat.state.warnings.length === 0)
    expect(saved()).toBe(chat.text)

    // The data folder's: a turn ends, and what cannot be kept is refused.
    const held = gate()
    machine.model.on('Go on', say('Half ', held.wait, 'and whole.'))
    await chat.send('Go on')
    await held.reached
    mend = disks.spoil(machine.data, how)
    held.open()
    await chat.idle()
    expect(saved()).toContain('Half and whole.')
    const node = newNode({ name: 'Late', content: 'x'.repeat(10_000) })
    await expect(chat.send('A draft', { base: 'A draft' })).rejects.toThrow(cause)
    await expect(putRecords(client, [node])).rejects.toThrow(cause)
    await expect(client.call('settings.set', { key: 'language', value: 'fr' })).rejects.toThrow(cause)
    expect(saved()).toMatch(/unsent -->\n\nA draft\n$/)
    await machine.stopBridge('SIGKILL')
    if (how === 'full') await restart()
    else await expect(restart()).rejects.toThrow(cause)
    mend()
    if (how !== 'full') await restart()

    await putRecords(client, [node])
    await chat.send('A draft', { base: 'A draft' })
    await chat.until(() => chat.text.includes('\nok\n'))
    await chat.idle()
    await expect.poll(saved, quickly).toBe(chat.text)
    expect(chat.text.match(/A draft|Error/g)).toEqual(['A draft'])
    const emptyFiles = `find ${machine.data} .vibing -type f -size 0 -not -name system-prompt.md`
    await expect.poll(() => disks.shell(emptyFiles), quickly).toBe('')
  })
}
