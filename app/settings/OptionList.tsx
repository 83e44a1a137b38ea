import { createSignal, For, Match, Show, Switch } from 'solid-js'
import { createStore, reconcile } from 'solid-js/store'
import type { SettingField } from '#core/protocol/settings-calls'
import { messageOf } from '#core/text/message-of'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { Toggle } from '../ui/Toggle'

export function OptionList(props: { keys: RegExp }) {
  const { link, report } = useServices()
  const [fields, setFields] = createStore<SettingField[]>([])
  const show = (next: SettingField[]) => setFields(reconcile(next, { key: 'key' }))
  link.onConnected(() => void link.call('settings.list', {}).then(show, report))
  link.on('settings', show)

  return (
    <Show
      when={link.online()}
      fallback={
        <EmptyState title="These settings live in the bridge">
          <p>
            Start it with <code>vibeward</code> to change them.
          </p>
        </EmptyState>
      }
    >
      <ul>
        <For each={fields.filter(({ key }) => props.keys.test(key))}>
          {(field) => <Option field={field} />}
        </For>
      </ul>
    </Show>
  )
}

function Option(props: { field: SettingField }) {
  const { link } = useServices()
  const [problem, setProblem] = createSignal<string>()
  const key = () => props.field.key
  const text = () => toText(props.field)

  async function save(read: () => unknown): Promise<void> {
    try {
      await link.call('settings.set', { key: key(), value: read() })
      setProblem()
    } catch (error) {
      setProblem(messageOf(error))
    }
  }
  const saveText = ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
    void save(() => fromText(props.field, value))

  return (
    <li class="option">
      <div>
        <p>{props.field.about}</p>
        <p class="row wrap muted">
          <code>{key()}</code>
          <Show when={props.field.setBy === 'neovim'}>
            <Badge tone="info" title="A change here lasts until Neovim's setup() runs again.">
              Set by Neovim
            </Badge>
          </Show>
          <Show when={props.field.setBy !== 'default'}>
            <Button variant="quiet" aria-label={`Reset ${key()}`} onClick={() => save(() => undefined)}>
              Reset
            </Button>
          </Show>
        </p>
        <Show when={problem()}>
          <p class="option-problem" role="alert">
            {problem()}
          </p>
        </Show>
      </div>
      <Switch
        fallback={
          <input
            aria-label={key()}
            type={props.field.control === 'number' ? 'number' : 'text'}
            value={text()}
            onChange={saveText}
          />
        }
      >
        <Match when={props.field.control === 'switch'}>
          <Toggle label={key()} on={props.field.value === true} onChange={(on) => void save(() => on)} />
        </Match>
        <Match when={props.field.control === 'choice'}>
          <select aria-label={key()} onChange={saveText}>
            <For each={props.field.optional ? ['', ...props.field.choices] : props.field.choices}>
              {(choice) => (
                <option value={choice} selected={choice === text()}>
                  {choice || 'unset'}
                </option>
              )}
            </For>
          </select>
        </Match>
        <Match when={props.field.control === 'lines' || props.field.control === 'json'}>
          <textarea
            class="mono"
            aria-label={key()}
            placeholder={props.field.control === 'json' ? 'JSON' : 'One per line'}
            spellcheck={false}
            value={text()}
            onChange={saveText}
          />
        </Match>
      </Switch>
    </li>
  )
}

function toText({ control, value }: SettingField): string {
  if (value === undefined || typeof value === 'string') return value ?? ''
  if (control === 'lines' && Array.isArray(value)) return value.join('\n')
  return JSON.stringify(value, null, control === 'json' ? 2 : 0)
}

function fromText({ control }: SettingField, typed: string): unknown {
  const text = typed.trim()
  if (control === 'lines') return text.split(/\s*\n\s*/).filter(Boolean)
  if (text === '') return undefined
  // Some text settings also take true, false or a table.
  return control === 'json' || control === 'number' || /^(true$|false$|\{)/.test(text)
    ? JSON.parse(text)
    : text
}
