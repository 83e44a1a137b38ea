import { existsSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { Step } from './script'
import { acpAgentsBin, agentsBin, copilotOffline } from './tools'

export const acpAgents = ['opencode', 'copilot']

/** Keeps both agents on loopback. */
export const acpEnvironment = (origin: string) => ({
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  ...copilotOffline,
  COPILOT_MODEL: 'claude-sonnet-4.5',
  COPILOT_PROVIDER_TYPE: 'anthropic',
  COPILOT_PROVIDER_BASE_URL: origin,
  COPILOT_PROVIDER_API_KEY: 'dummy',
})

interface Computer {
  root: string
  home: string
  env: Record<string, string>
  write(path: string, content: string): void
}

/** opencode would download a package into each of its config folders, unless it seems to be there. */
function writeOpencodeFolder(machine: Computer, folder: string): void {
  const packages = { '': { dependencies: { '@opencode-ai/plugin': '*' } } }
  machine.write(join(folder, 'node_modules/.keep'), '')
  machine.write(join(folder, 'package-lock.json'), JSON.stringify({ packages }))
}

/** Puts both on the machine's PATH. They are left off it otherwise, as `doctor` would start them. */
export function installAcpAgents(machine: Computer): void {
  const bin = join(machine.root, 'bin')
  if (existsSync(join(bin, 'opencode'))) return
  const folder = join(machine.home, '.config/opencode')
  const options = { baseURL: `${machine.env.ANTHROPIC_BASE_URL}/v1`, apiKey: 'dummy' }
  const config = {
    enabled_providers: ['anthropic'],
    model: 'anthropic/claude-sonnet-4-5',
    provider: { anthropic: { options } },
  }
  machine.write(join(folder, 'opencode.json'), JSON.stringify(config))
  writeOpencodeFolder(machine, folder)
  for (const agent of acpAgents) symlinkSync(join(acpAgentsBin, agent), join(bin, agent))
  // It would download ripgrep too. Codex brings one.
  const codex = join(agentsBin, '../@openai')
  const rg = readdirSync(codex, { recursive: true, encoding: 'utf8' }).find((path) => path.endsWith('/rg'))!
  symlinkSync(join(codex, rg), join(bin, 'rg'))
}

type Call = NonNullable<Step['tools']>[number]
type Dialect = Record<string, (input: any) => [name: string, input: object]>

const patchOf = (lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch\n'].join('\n')

const opencode: Dialect = {
  apply_patch: ({ lines }) => ['apply_patch', { patchText: patchOf(lines) }],
  Bash: ({ command }) => ['bash', { command }],
  Read: ({ file_path }) => ['read', { filePath: file_path }],
  Write: ({ file_path, content }) => ['write', { filePath: file_path, content }],
  Edit: ({ file_path, old_string, new_string }) => [
    'edit',
    { filePath: file_path, oldString: old_string, newString: new_string },
  ],
  Grep: ({ pattern, path }) => ['grep', { pattern, path }],
  TodoWrite: ({ todos }) => [
    'todowrite',
    { todos: todos.map((todo: object) => ({ ...todo, priority: 'low' })) },
  ],
  Agent: ({ description, prompt }) => ['task', { description, prompt, subagent_type: 'general' }],
  Skill: ({ skill }) => ['skill', { name: skill }],
}

const copilot: Dialect = {
  apply_patch: ({ lines }) => ['apply_patch', { input: patchOf(lines) }],
  Bash: ({ command }) => ['bash', { command, description: 'Run it' }],
  Read: ({ file_path }) => ['view', { path: file_path }],
  Write: ({ file_path, content }) => ['create', { path: file_path, file_text: content }],
  Edit: ({ file_path, old_string, new_string }) => [
    'edit',
    { path: file_path, old_str: old_string, new_str: new_string },
  ],
  Grep: ({ pattern, path }) => ['grep', { pattern, paths: path }],
  Agent: ({ description, prompt }) => [
    'task',
    { name: 'helper', description, prompt, agent_type: 'general-purpose' },
  ],
  Skill: ({ skill }) => ['skill', { skill }],
}

const chatTools: Record<string, string> = {
  AskUserQuestion: 'mcp__vibeward-chat__ask_user',
  ExitPlanMode: 'mcp__vibeward-chat__propose_plan',
}

/** A call in the words of the agent that offers these tools. Claude's is left as it is. */
export function inDialect(call: Call, offered: { name: string }[] = []): Call {
  const has = (tool: string) => offered.some(({ name }) => name === tool)
  if (!has('glob')) return call
  const [dialect, separator] = has('view') ? [copilot, '-'] : [opencode, '_']
  const asMcp = (chatTools[call.name] ?? call.name).replace(/^mcp__(.+?)__/, `$1${separator}`)
  const [name, input] = dialect[call.name]?.(call.input) ?? [asMcp, call.input]
  return { name, input: { ...input } }
}
