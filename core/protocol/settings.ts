import { z } from 'zod'
import { defaultPermissions } from '../permissions/defaults'
import { permissionModes } from '../permissions/types'
import { plainIssue } from '../text/plain-issue'

export const efforts = ['low', 'medium', 'high', 'xhigh', 'max'] as const
export const windowPositions = ['current', 'right', 'left', 'top', 'bottom', 'back', 'float'] as const

const text = z.string()
const texts = z.array(z.string())
const flag = z.boolean()
const count = z.number().int().min(0)
const size = z.number().positive()
const pathOrOff = z.union([z.string(), z.literal(false)])
const rule = z.object({
  tools: texts,
  action: z.enum(['allow', 'deny']),
  message: text.optional(),
  paths: texts.optional(),
  commands: texts.optional(),
  patterns: texts.optional(),
  domains: texts.optional(),
})

/**
 * How a project may differ. Its value `replaces` the one for all projects, or `adds` to that list.
 * `usually` also replaces, for what few projects share: Settings then offers the project's value first.
 * Read such a setting with `settings.get(key, projectId)`.
 */
export type InProject = 'replaces' | 'adds' | 'usually'

function setting<Schema extends z.ZodType>(
  schema: Schema,
  initial: z.output<Schema>,
  about: string,
  inProject?: InProject,
) {
  return { schema, initial, about, inProject }
}

// oxfmt-ignore
const sharedSettings = {
  adapter: setting(text, 'claude', 'The agent that new chats use.', 'replaces'),
  language: setting(z.union([text, z.strictObject({ default: text.optional(), chat: text.optional() })]).optional(), undefined, 'The language of replies, as a code such as ja or de.'),
  'agent.default_mode': setting(z.enum(['code', 'plan', 'explore']), 'code', 'The mode label written into new chats.'),
  'agent.default_model': setting(text, 'sonnet', 'The model of new chats.', 'replaces'),
  'agent.default_effort': setting(z.enum(efforts).optional(), undefined, 'The reasoning effort of new chats; unset leaves it to the CLI.', 'replaces'),
  'agent.utility_model': setting(text, 'sonnet', 'The model for titles, summaries and suggestions.'),
  'agent.utility_effort': setting(z.enum(efforts), 'low', 'The effort for titles, summaries and suggestions.'),
  'agent.setting_sources': setting(z.array(z.enum(['user', 'project', 'local'])), ['user', 'project', 'local'], "Which of Claude's settings files apply."),
  'agent.mcp.user_servers': setting(flag, true, "Load your own MCP servers as well as the plugins'."),
  'agent.git_instructions': setting(flag, false, "Keep Claude's built-in git instructions in its prompt."),
  'agent.env': setting(z.record(text, z.union([text, z.number(), flag])), {}, 'Environment variables for Claude.'),
  'agent.subagent.enabled': setting(flag, false, "Write subagents' text into the chat file."),
  'agent.subagent.show_prefix': setting(flag, false, "Label that text with the subagent's type."),
  'agent.warm.max_idle': setting(count, 4, 'How many idle agent processes stay warm.'),
  'agent.warm.idle_sec': setting(count.max(86_400), 900, 'Seconds until the idle agent process of the chat in view is ended. Others get 90 at most.'),
  'agent.auto_resume_on_limit.enabled': setting(flag, false, 'Continue a turn that a usage limit cut short, once the limit resets.'),
  'agent.auto_resume_on_limit.max_retries': setting(count, 1, 'How often to try that.'),
  'agent.auto_resume_on_limit.fallback_delay_sec': setting(count, 300, 'Seconds to wait when the CLI gives no reset time.'),
  'agent.auto_resume_on_limit.grace_sec': setting(count, 10, 'Seconds to wait past the reset time.'),
  'agent.auto_resume_on_limit.prompt': setting(text, 'Continue from where you left off.', 'The message that continues the turn.'),
  'agent.scheduled_requests.enabled': setting(flag, true, 'Park a message that a usage limit rejects, and send it after the reset.'),
  'agent.scheduled_requests.max_retries': setting(count, 3, 'How often a parked message is tried.'),
  'agent.chat_notifications.enabled': setting(flag, true, 'Also tell an orchestrator when a worker finishes without reporting.'),
  'agent.chat_notifications.max_round_trips': setting(count, 8, 'Turns that one chat may start in another until you next write or answer.'),
  'agent.chat_notifications.max_wakes': setting(count, 50, 'Turns that the chats of a tree may start in each other until you next write or answer.'),
  'agent.orchestration.max_concurrent': setting(count, 0, 'Responding chats and subagents above which chat-to-chat messages wait; 0 is no limit.'),
  'agent.orchestration.max_concurrent_subagents': setting(count, 0, 'Subagents that may run at once; 0 is no limit.'),
  'agent.orchestration.delegated_approval': setting(z.union([flag, z.literal('scoped')]), false, "Whether an orchestrator may answer its workers' approvals: false, true or scoped."),
  'agent.token_usage.enabled': setting(flag, true, 'Write token counts under each reply.'),
  'agent.token_usage.warn_context': setting(count, 150_000, 'Warn at this context size; 0 never warns.'),
  'agent.token_usage.cache_ttl_sec': setting(count, 3300, 'Ask before sending into a large chat that has been idle this long; 0 never asks.'),
  'agent.token_usage.auto_compact.enabled': setting(flag, false, 'Compact a large conversation before the next message.'),
  'agent.token_usage.auto_compact.at': setting(count, 200_000, 'The context size at which to compact.'),
  'agent.token_usage.auto_compact.focus': setting(text.optional(), undefined, 'What the compacted summary should keep.'),
  'agent.plugins.self': setting(flag, true, 'Load the bundled skills and subagent.'),
  'agent.plugins.project_dir': setting(pathOrOff, '.vibing/plugins', "The folder of a project's plugins; false loads none."),
  'agent.plugins.extra': setting(texts, [], 'More plugin folders to load.'),
  'chat.save_location_type': setting(z.enum(['project', 'user', 'custom']), 'project', 'Where new chats are saved.'),
  'chat.save_dir': setting(text.optional(), undefined, 'The folder for the custom location.'),
  'ui.tool_result_display': setting(z.enum(['none', 'compact', 'full']), 'compact', "How much of a tool's result the chat file holds."),
  'ui.tool_markers': setting(z.record(text, text.regex(/^\S+$/)), { Task: '▶', default: '⏺' }, 'The sign before each tool call in the chat file.'),
  'diff.keep_days': setting(count.min(1), 30, "Days of use for which a turn can be reverted."),
  'permissions.mode': setting(z.enum(permissionModes), defaultPermissions.mode, 'The permission mode of new chats.', 'replaces'),
  'permissions.allow': setting(texts, defaultPermissions.allow, 'Tools and patterns that new chats run unasked.', 'replaces'),
  'permissions.ask': setting(texts, defaultPermissions.ask, 'Tools and patterns that new chats always ask about.', 'adds'),
  'permissions.deny': setting(texts, defaultPermissions.deny, 'Tools and patterns that new chats refuse.', 'adds'),
  'permissions.rules': setting(z.array(rule), [], 'Rules for every chat, by path, command, Lua pattern or domain.', 'adds'),
  'permissions.default_deny_rules': setting(flag, true, 'Refuse sudo, rm -rf ~, force pushes to main and the like.'),
  'permissions.codex_sandbox': setting(flag, true, "Keep approved commands in Codex's sandbox."),
  'permissions.codex_profile_file': setting(pathOrOff, '.vibing/codex-permissions.toml', "Codex's sandbox profile; false loads none."),
  'permissions.codex_allow_tracked_profile': setting(flag, false, 'Trust that profile even when git tracks it.'),
  'rules.token_budget': setting(count, 8000, 'Tokens of rules that one message or tool call may bring; the rest are named for the agent to open.'),
  'rules.command_seconds': setting(count, 600, 'How long a command that a rule demands may run.'),
  'worktrees.setup': setting(text.optional(), undefined, 'A shell command that readies each new worktree, such as npm ci.', 'usually'),
  'worktrees.run': setting(text.optional(), undefined, "A shell command that starts a worktree's code, on the port in $PORT.", 'usually'),
  'notifications.command': setting(text.optional(), undefined, 'A shell command to run when a chat waits or finishes. $VIBEWARD_MESSAGE says what happened.'),
  'mcp.enabled': setting(flag, true, 'Give agents the editor and chat tools.'),
  'daily_summary.save_dir': setting(text.optional(), undefined, 'Where daily summaries are written.'),
  'daily_summary.search_dirs': setting(texts, [], 'Folders to search for chats when summarising all projects.'),
}

// oxfmt-ignore
export const neovimSettings = {
  'chat.window.position': setting(z.enum(windowPositions), 'current', 'Where a chat opens.'),
  'chat.window.width': setting(size, 0.4, 'A share of the screen below 1, columns from 1 up.'),
  'chat.window.height': setting(size.optional(), undefined, 'Likewise; unset is 0.4 for a split and 0.8 for a float.'),
  'chat.window.border': setting(z.union([text, z.array(z.unknown())]), 'rounded', "A float's border."),
  'chat.auto_context': setting(flag, true, 'Tell the agent which files are open.'),
  'ui.wrap': setting(z.enum(['on', 'off', 'nvim']), 'on', 'Line wrapping in chat windows; nvim leaves it alone.'),
  'ui.folds': setting(flag, true, 'Fold frontmatter, tool calls, receipts and token counts in chat windows.'),
  'ui.gradient.enabled': setting(flag, true, 'Animate the line numbers while a chat responds.'),
  'ui.gradient.colors': setting(z.array(text.regex(/^#[\da-f]{6}$/i)).length(2), ['#cc3300', '#fffe00'], "The animation's two colours."),
  'ui.gradient.interval': setting(size, 100, 'Milliseconds between its frames.'),
  'keymaps.send': setting(text, '<CR>', 'Send the message.'),
  'keymaps.cancel': setting(text, '<C-c>', 'Stop the reply.'),
  'keymaps.add_context': setting(text, '<C-a>', 'Add a file to the context.'),
  'keymaps.open_diff': setting(text, 'gd', 'Show the diff of the file under the cursor.'),
  'keymaps.open_file': setting(text, 'gf', 'Open the file under the cursor.'),
  'keymaps.open_url': setting(text, 'gx', 'Open the URL on this line.'),
  'keymaps.answer_prefix': setting(text, 'g', "With an option's number after it, answers an approval or a question."),
  'dap.enabled': setting(flag, false, 'Ask the agent by itself when the debugger stops.'),
  'dap.auto_analyze_on_error': setting(flag, true, 'Do so on an exception.'),
  'dap.auto_analyze_on_breakpoint': setting(flag, false, 'Do so on a breakpoint.'),
}

/** Keys are the dotted paths of the options of `setup()`. */
export const settingDefinitions = { ...sharedSettings, ...neovimSettings }

/** Each agent has one. Only the bridge knows which agents there are. */
export type ExecutableKey = `${string}.executable`
type FixedKey = keyof typeof settingDefinitions

export type SettingKey = FixedKey | ExecutableKey
export type Settings = { [Key in FixedKey]: (typeof settingDefinitions)[Key]['initial'] } & Record<
  ExecutableKey,
  string
>

const isFixedKey = (key: string): key is FixedKey => Object.hasOwn(settingDefinitions, key)

export const isSettingKey = (key: string): key is SettingKey =>
  isFixedKey(key) || /^[\w-]+\.executable$/.test(key)

export function settingKeysWith(executables: ExecutableKey[]): SettingKey[] {
  const fixed = Object.keys(settingDefinitions).filter(isFixedKey)
  return fixed.flatMap((key) => (key === 'adapter' ? [key, ...executables] : key))
}

export function definitionOf(key: SettingKey) {
  if (isFixedKey(key)) return settingDefinitions[key]
  return setting(text, 'auto', `Path of the ${key.split('.')[0]} command; auto looks on PATH.`)
}

/** Every initial value has its setting's type. */
export const initialOf = <Key extends SettingKey>(key: Key) => definitionOf(key).initial as Settings[Key]

export const inProjectOf = (key: SettingKey) => definitionOf(key).inProject

export function settingProblem(key: string, value: unknown): string | undefined {
  if (!isSettingKey(key)) return `There is no setting named ${key}.`
  const issue = definitionOf(key).schema.safeParse(value).error?.issues[0]
  return issue && `${[key, ...issue.path].join('.')} ${plainIssue(issue)}.`
}
