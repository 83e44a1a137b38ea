import { For, Show } from 'solid-js'
import { createStore, reconcile } from 'solid-js/store'
import type { SettingField } from '#core/protocol/settings-calls'
import { useServices } from '../services'
import { Disclosure } from '../ui/Disclosure'
import { EmptyState } from '../ui/EmptyState'
import { Option } from './Option'

/** A setting is on the first page that takes its key. */
const keysByPage = {
  project: /^worktrees\./,
  permissions: /^permissions\./,
  limits: /^agent\.(token|auto|sched|chat_|orch)/,
  agents: /^(adapter$|language$|(agent|mcp)\.|\w+\.executable$)/,
  chats: /./,
}
export type OptionPage = keyof typeof keysByPage

/** Rarely changed. */
const advanced = [
  /^agent\.(default_mode$|utility_|setting_sources|git_|env|subagent|warm|plugins|mcp)|^mcp\.|\.executable$/,
  /\.(max_retries|\w+_sec|prompt|focus|max_round_trips|max_wakes|max_concurrent_subagents|delegated_approval)$/,
  /^(permissions\.codex_|ui\.tool_markers|daily_summary\.)/,
]
const isAdvanced = ({ key }: SettingField) => advanced.some((keys) => keys.test(key))
const pageOf = (key: string) => Object.entries(keysByPage).find(([, keys]) => keys.test(key))?.[0]

export function OptionList(props: { page: OptionPage }) {
  const { link, projects, report } = useServices()
  const [fields, setFields] = createStore<SettingField[]>([])
  const show = (all: SettingField[]) =>
    setFields(
      reconcile(
        all.filter(({ key }) => pageOf(key) === props.page),
        { key: 'key' },
      ),
    )
  link.onConnected(() => void link.call('settings.list', {}).then(show, report))
  link.on('settings', show)

  const rare = () => fields.filter(isAdvanced)
  const changed = () => rare().filter(({ setBy }) => setBy !== 'default').length
  const list = (listed: () => SettingField[]) => (
    <ul>
      <For each={[projects.current()]}>
        {(project) => <For each={listed()}>{(field) => <Option field={field} project={project} />}</For>}
      </For>
    </ul>
  )

  const offline = (
    <Show when={props.page !== 'project'}>
      <EmptyState title="These settings live in the bridge">
        <p>
          Start it with <code>vibeward</code> to change them.
        </p>
      </EmptyState>
    </Show>
  )

  return (
    <Show when={link.online()} fallback={offline}>
      {list(() => fields.filter((field) => !isAdvanced(field)))}
      <Show when={rare().length > 0}>
        <Disclosure summary={<>Advanced {changed() > 0 && <span class="muted">{changed()} changed</span>}</>}>
          {list(rare)}
        </Disclosure>
      </Show>
    </Show>
  )
}
