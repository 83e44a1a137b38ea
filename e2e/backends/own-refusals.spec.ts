import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { installAcpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { expect, test } from '../support/fixtures'
import type { Machine } from '../support/machine'
import { use } from '../support/script'
import { executableOf } from '../support/tools'

const command = 'if grep -q hooked; then echo Not on Fridays >&2; exit 2; fi'
const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] }

/** Codex skips a hook until its hash is in the config. */
async function trustCodexHook(machine: Machine): Promise<void> {
  const codex = spawn(executableOf('codex'), ['app-server'], { env: machine.env, cwd: machine.project })
  for (const request of [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
    { id: 2, method: 'hooks/list', params: { cwds: [machine.project] } },
  ])
    codex.stdin.write(`${JSON.stringify(request)}\n`)
  for await (const line of createInterface(codex.stdout)) {
    const { id, result } = JSON.parse(line)
    if (id !== 2) continue
    const [{ key, currentHash }] = result.data[0].hooks
    const config = join(machine.home, '.codex/config.toml')
    machine.write(config, `${machine.read(config)}[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`)
    codex.stdin.end()
  }
}

/** Each gives the person a hook against "hooked", and a rule against the file `private` if the CLI has such rules. */
const setUps: Record<string, (machine: Machine, put: (path: string, json: object) => void) => unknown> = {
  claude: (_, put) => put('.claude/settings.json', { hooks, permissions: { deny: ['Read(./private)'] } }),
  codex(machine, put) {
    put('.codex/hooks.json', { hooks })
    machine.write(
      join(machine.home, '.codex/rules/a.rules'),
      'prefix_rule(pattern=["cat"], decision="forbidden")',
    )
    return trustCodexHook(machine)
  },
  opencode(machine, put) {
    installAcpAgents(machine)
    put('.config/opencode/opencode.jsonc', { permission: { read: { '*': 'allow', '*private': 'deny' } } })
    const refuse = `if (args.command?.includes('hooked')) throw new Error('Not on Fridays')`
    machine.write(
      join(machine.home, '.config/opencode/plugin/mine.js'),
      `export const Mine = async () => ({ async 'tool.execute.before'(_, { args }) { ${refuse} } })`,
    )
  },
  copilot(machine, put) {
    installAcpAgents(machine)
    const denial = JSON.stringify({ permissionDecision: 'deny', permissionDecisionReason: 'Not on Fridays' })
    const bash = `if grep -q hooked; then echo '${denial}'; fi`
    put('.copilot/hooks/mine.json', { version: 1, hooks: { preToolUse: [{ type: 'command', bash }] } })
  },
}

for (const [agent, setUp] of Object.entries(setUps)) {
  test(
    `${agent}: a call that the CLI itself refuses says Denied and why`,
    { tag: agent === 'claude' ? [] : '@slow' },
    async ({ machine, client }) => {
      await setUp(machine, (path, json) => machine.write(join(machine.home, path), JSON.stringify(json)))
      machine.write('private', 'Mine')
      await client.call('settings.set', { key: 'ui.tool_result_display', value: 'none' })
      const chat = await ChatDriver.create(client, agent)
      const hasRules = agent !== 'copilot'
      machine.model.on(
        'Go',
        use('Bash', { command: 'echo hooked' }),
        ...(hasRules ? [use('Read', { file_path: join(machine.project, 'private') })] : []),
        use('Bash', { command: 'ls missing' }),
        'Over',
      )
      await chat.turn('Go')

      const [{ toolFacts, failedTools }] = chat.turns
      const denials = failedTools.map((index: number) => toolFacts[index]?.denial)
      const ruled = hasRules ? [expect.stringMatching(/rule|permission settings/)] : []
      expect(denials).toEqual(['Your hook says: Not on Fridays', ...ruled, undefined])
      expect(chat.text).toContain('⏺ Bash(echo hooked)\n  ⎿  Denied: Your hook says: Not on Fridays\n')
      expect(chat.text.match(/⎿ {2}Denied: /g)).toHaveLength(denials.length - 1)
    },
  )
}
