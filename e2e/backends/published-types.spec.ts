import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ignoredMessages } from '../../bridge/agents/claude/ignored'
import { CliRequest, messageSchemas } from '../../bridge/agents/claude/messages'
import { ignoredNotifications } from '../../bridge/agents/codex/ignored'
import { Item, Notification, ServerRequest } from '../../bridge/agents/codex/messages'
import { expect, test } from '../support/fixtures'
import { agentsBin, claudeTypes } from '../support/tools'

// When one of these fails after an update, read the new message or list it as ignored.

const words = (text: string) => text.trim().split(/\s+/)
const sorted = (...lists: string[][]) => [...new Set(lists.flat())].sort()

/** The published union does not say which side sends a request. All but the last are the host's. */
const unansweredRequests = words(`
  apply_flag_settings background_tasks cancel_async_message file_suggestions get_binary_version
  get_context_usage get_hooks_listing get_session_cost get_settings get_task_output get_usage initialize
  interrupt list_models list_permission_rules mcp_call mcp_read_resource mcp_reconnect mcp_set_servers
  mcp_status mcp_toggle read_file register_repo_root reload_output_styles reload_plugins reload_skills
  rename_session rewind_files seed_read_state set_color set_has_subscribers set_max_thinking_tokens set_model
  set_permission_mode stop_task update_settings request_user_dialog`)

/** The chat says so when one comes. */
const refusedRequests = words(`
  account/chatgptAuthTokens/refresh applyPatchApproval attestation/generate execCommandApproval
  item/permissions/requestApproval item/tool/call`)
const ignoredItems = words(
  'dynamicToolCall enteredReviewMode exitedReviewMode functionCallOutput hookPrompt sleep',
)

test('every message in the types of Claude Code is read or listed as ignored', () => {
  const source = readFileSync(claudeTypes, 'utf8').replaceAll('\r', '')
  function namesIn(type: string): string[] {
    const [, union, body] =
      new RegExp(`declare type ${type} = (?:([^{\\n]+);|([^]*?)\\n})`).exec(source) ?? []
    if (union) return union.split(' | ').flatMap((member) => namesIn(member.replace('coreTypes.', '')))
    const field = (name: string) => new RegExp(`\\n {4}${name}: '(\\w+)'`).exec(body ?? '')?.[1]
    const name = (field('type') ?? 'system') === 'system' ? field('subtype') : field('type')
    return [name ?? `(no name found in ${type})`]
  }
  const read = [...Object.keys(messageSchemas), ...messageSchemas.system.shape.subtype.options]
  // The last two are sent, and not published.
  expect(sorted(namesIn('StdoutMessage'), ['system', 'command_lifecycle', 'model_fallback'])).toEqual(
    sorted(read, ignoredMessages),
  )
  const answered = CliRequest.options.map(({ shape }) => shape.subtype.value)
  expect(sorted(namesIn('SDKControlRequestInner'))).toEqual(sorted(answered, unansweredRequests))
})

test('every message in the types of Codex is read or listed as ignored', ({ machine }) => {
  const folder = join(machine.root, 'types')
  const args = ['app-server', 'generate-ts', '--experimental', '--out', folder]
  execFileSync(join(agentsBin, 'codex'), args, { env: machine.env, stdio: 'pipe' })
  const published = (file: string, field: string) =>
    sorted(
      [...machine.read(join(folder, file)).matchAll(new RegExp(`"${field}": "([^"]+)"`, 'g'))].map(
        ([, name]) => name,
      ),
    )
  const methods = ({ options }: typeof Notification | typeof ServerRequest) =>
    options.map(({ shape }) => shape.method.value)

  expect(published('ServerNotification.ts', 'method')).toEqual(
    sorted(methods(Notification), ignoredNotifications),
  )
  expect(methods(Notification).filter((method) => ignoredNotifications.includes(method))).toEqual([])
  expect(published('ServerRequest.ts', 'method')).toEqual(sorted(methods(ServerRequest), refusedRequests))
  expect(published('v2/ThreadItem.ts', 'type')).toEqual(
    sorted(
      Item.options.map(({ shape }) => shape.type.value),
      ignoredItems,
    ),
  )
})
