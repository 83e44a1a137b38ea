import { join } from 'node:path'
import { z } from 'zod'
import type { PermissionMode } from '#core/permissions/types'
import type { Environment } from '../../projects/environments'
import type { Launch, Resume, SettingsReader, TurnSettings } from '../backend'
import type { Requirement } from '../versions'
import { inChatVariable } from './hook-io'
import { withoutDeclinedKey } from './payer'
import { writePluginConfig } from './plugin-config'
import { sandboxSettings } from './sandbox'

export const requirement: Requirement = {
  name: 'Claude Code',
  // Older ones run a skill's inline commands without calling a hook.
  oldestVersion: '2.1.332',
  installCommand: 'npm install -g @anthropic-ai/claude-code',
  updateCommand: 'claude update',
}

/** The CLI offers them only if they are named as allowed, and they add 4 KB to each request. The hook still judges them. */
export const searchTools = ['Grep', 'Glob']

const Options = z.object({
  sources: z.array(z.string()),
  userServers: z.boolean(),
  gitInstructions: z.boolean(),
})

export function launchOptions(settings: SettingsReader): z.infer<typeof Options> {
  return {
    sources: settings.get('agent.setting_sources'),
    userServers: settings.get('agent.mcp.user_servers'),
    gitInstructions: settings.get('agent.git_instructions'),
  }
}

/** A folder as the CLI spells it in the names of its own. */
export function slugOf(folder: string): string {
  return folder.replace(/[^a-z\d]/gi, '-')
}

export function temporaryFolders({
  environment,
  cwd,
  projectRoot,
}: Pick<Launch, 'environment' | 'cwd' | 'projectRoot'>): string[] {
  // The CLI follows TMPDIR on Linux, and may keep to /tmp on macOS, where TMPDIR is always set.
  const { CLAUDE_CODE_TMPDIR: chosen, TMPDIR = '/tmp' } = environment
  const within = (base: string) =>
    [cwd, projectRoot].map((folder) => join(base, `claude-${process.getuid?.()}`, slugOf(folder)))
  return [...new Set((chosen ? [chosen] : [TMPDIR, '/tmp']).flatMap(within))]
}

/** `decide()` enforces every mode. The CLI is told only of the two in which it has a part of its own. */
export function cliMode(mode: PermissionMode): string {
  return mode === 'plan' || mode === 'auto' ? mode : 'default'
}

/**
 * `--resume` also takes a title or a path, with which a chat's file could pull in any conversation. So anything but a
 * UUID becomes the nil id, which matches no session.
 */
const onlyAnId = (id: string) =>
  z.guid().safeParse(id).success ? id : '00000000-0000-0000-0000-000000000000'

export function sessionArguments(
  launch: Launch,
  resume: Resume | undefined,
  settings: TurnSettings,
  report: (problem: string) => void,
): string[] {
  const { sources, userServers } = Options.parse(launch.options)
  // Joined with `=`, so that no value from a chat file can be read as another flag.
  const flag = (name: string, value: string | undefined) =>
    value === undefined ? [] : [`--${name}=${value}`]
  return [
    ...'-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages'.split(
      ' ',
    ),
    ...'--permission-prompt-tool stdio --forward-subagent-text'.split(' '),
    // Another session's message would be carried out with this chat's permissions.
    ...flag(
      'settings',
      JSON.stringify({
        crossSessionInbound: 'refuse',
        sandbox: launch.sandbox && sandboxSettings(launch.sandbox),
      }),
    ),
    ...flag('allowedTools', launch.canSearchByShell ? undefined : searchTools.join()),
    // Otherwise a resumed session keeps the system prompt of its first request.
    ...flag('system-prompt-snapshot', 'off'),
    ...flag('permission-mode', cliMode(settings.mode)),
    ...flag('model', settings.model),
    ...flag('effort', settings.effort),
    ...flag('setting-sources', sources.join(',')),
    ...(userServers ? [] : ['--strict-mcp-config', ...flag('mcp-config', writePluginConfig(launch, report))]),
    ...launch.plugins.flatMap((folder) => flag('plugin-dir', folder)),
    ...flag('resume', resume && onlyAnId(resume.sessionId)),
    ...(resume?.fork ? ['--fork-session', ...flag('resume-session-at', resume.fork.at)] : []),
  ]
}

export function sessionEnvironment({ environment, options }: Launch): Environment {
  return {
    CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: Options.parse(options).gitInstructions ? '0' : '1',
    // Newer models are otherwise given no to-do list.
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
    ...withoutDeclinedKey(environment),
    CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1',
    [inChatVariable]: '1',
  }
}
