import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { acpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import { cut, gate, say, think, together, use } from '../support/script'

const bash = (command: string) => use('Bash', { command })

/** Claude asks its model for notes to the person in place of reasoning, and those are shown as text. */
export const thinkingSign = (agent: string) => (agent === 'claude' ? '' : '💭 ')

export function streamContract(agent: string): void {
  const isAcp = acpAgents.includes(agent)
  test('shows thinking and parallel calls as they come, and never runs a call that was cut short', async ({
    machine,
    client,
  }) => {
    const chat = await ChatDriver.create(client, agent)
    const held = gate()
    machine.model.on('Look', together(think('Two ', held.wait, 'things'), bash('echo one'), bash('echo two')))
    await chat.command('allow', 'Bash')
    await chat.send('Look')
    await chat.until(() => chat.text.includes(`\n${thinkingSign(agent)}Two`))
    held.open()
    await chat.idle()
    expect(chat.text).toContain(`\n${thinkingSign(agent)}Two things\n`)
    for (const word of ['one', 'two']) expect(chat.text).toContain(`⏺ Bash(echo ${word})\n  ⎿  ${word}\n`)
    expect(chat.turns.at(-1).usage.requests).toBe(2)

    machine.model.on(
      'Try',
      cut(together(say('Calling'), bash('echo whole'), bash('touch half'))),
      'Recovered',
    )
    machine.model.on('Again', 'Still here')
    await chat.turn('Try')
    // The others try again by themselves. Codex is configured not to.
    expect(chat.text).toMatch(
      agent === 'claude' || isAcp ? /Recovered/ : /\*\*Error:\*\* stream disconnected/,
    )
    await chat.turn('Again')
    expect(chat.text).toContain('Still here')
    expect(existsSync(join(machine.project, 'half'))).toBe(false)
  })
}
