import { z } from 'zod'
import { longestWaitSec } from '../cli-process'
import type { AppServer } from './app-server'
import { Hooks } from './messages'

// Codex can run a hook as a call to an MCP server. That starts no process, and the model is not told of the tool.

export const hookServer = 'vibeward-hook'

/** In bytes. Codex counts four to a token, and cuts the middle out of what is longer. */
export const longestHookContext = 40_000

export const BeforeUse = z.object({
  turn_id: z.string(),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_use_id: z.string(),
})
export type BeforeUse = z.infer<typeof BeforeUse>

export const AfterUse = z.object({ tool_use_id: z.string(), tool_response: z.string().catch('') })
export type AfterUse = z.infer<typeof AfterUse>

/** Calls a tool named after the event, with those of the event's fields that `input` has. */
function hook(event: string, input: z.ZodObject, onFailure: string): string {
  const template = Object.keys(input.shape).map((field) => `${field}="\${${field}}"`)
  const call = `type="mcp_tool",server="${hookServer}",tool="${event}",input={${template.join()}}`
  return `hooks.${event}=[{hooks=[{${call},timeout=${longestWaitSec},onFailure="${onFailure}",additionalContextLimit=${longestHookContext / 4}}]}]`
}

/** Without `block`, a hook that fails lets the tool run. */
export const hookOverrides = [
  'features.hooks=true',
  hook('PreToolUse', BeforeUse, 'block'),
  hook('PostToolUse', AfterUse, 'continue'),
]

/** Codex skips a hook, silently, unless its hash is vouched for. */
export async function hookTrust(server: AppServer, cwd: string): Promise<object> {
  const { data } = Hooks.parse(await server.request('hooks/list', { cwds: [cwd] }))
  const own = data.flatMap(({ hooks }) => hooks).filter(({ source }) => source === 'sessionFlags')
  if (own.length < 2) {
    throw new Error(
      "Codex's managed settings turn hooks off, so it cannot be held to permissions. Ask whoever manages them to allow hooks.",
    )
  }
  return Object.fromEntries(
    own.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]),
  )
}
