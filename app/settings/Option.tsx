import { createSignal, For, Match, Show, Switch, type JSX } from 'solid-js'
import { Dynamic } from 'solid-js/web'
import type { PermissionRule } from '#core/permissions/types'
import type { Project } from '#core/protocol/project-calls'
import type { SettingField } from '#core/protocol/settings-calls'
import { useServices } from '../services'
import { afterClick } from '../ui/after-click'
import { Badge } from '../ui/Badge'
import { Button } from '../ui/Button'
import { Select } from '../ui/Select'
import { isComposing } from '../ui/shortcuts'
import { toastError } from '../ui/toast'
import { Toggle } from '../ui/Toggle'
import { RuleList, ruleOf, typedRule, type TypedRule } from './RuleList'
import { fromText, toText } from './setting-text'
import { createTypedSetting } from './typed-setting'

const scopes = ['All projects', 'This project'] as const
const placeholders: Partial<Record<SettingField['control'], string>> = {
  lines: 'One per line',
  pairs: 'NAME=value, one per line',
}

/** One setting: its value for all projects or, where it can differ, for the open one. */
export function Option(props: { field: SettingField; project: Project | undefined }) {
  const { field, project } = props
  const canDiffer = field.inProject !== undefined && project !== undefined
  const hasOwn = () => project !== undefined && project.id in field.byProject
  const [chosen, setScope] = createSignal<(typeof scopes)[number]>(
    canDiffer && (hasOwn() || field.inProject === 'usually') ? 'This project' : 'All projects',
  )

  return (
    <li class="option">
      <div class="option-about">
        <p>{field.about}</p>
        <p class="row wrap muted">
          <code>{field.key}</code>
          <Show when={canDiffer} fallback={<span class="small">All projects</span>}>
            <Select label={`Scope of ${field.key}`} options={scopes} value={chosen()} onChange={setScope} />
          </Show>
        </p>
      </div>
      <Show when={chosen()} keyed>
        {(shown) => (
          <Value
            field={field}
            projectId={shown === 'This project' ? project?.id : undefined}
            projectName={project?.name}
            hasOwn={hasOwn()}
          />
        )}
      </Show>
    </li>
  )
}

function Value(props: { field: SettingField; projectId?: string; projectName?: string; hasOwn: boolean }) {
  const { link } = useServices()
  // Read once. Changing the scope saves what was typed, and that must go to the scope that it was typed for.
  const { field, projectId } = props
  const { key, control } = field
  const adds = field.inProject === 'adds'
  const value = () => (projectId ? (field.byProject[projectId] ?? (adds ? [] : field.value)) : field.value)
  const save = (next: unknown) => link.call('settings.set', { key, value: next, projectId })
  const choose = (next: unknown) => void save(next).catch(toastError)
  const form = createTypedSetting<string | TypedRule[]>(`${key}/${projectId ?? ''}`, async (typed) =>
    save(typeof typed === 'string' ? fromText(control, typed) : typed.map(ruleOf)),
  )
  const finish = () => afterClick(() => void form.finish())
  const isSet = () => (projectId ? props.hasOwn : field.setBy !== 'default')

  function reset(): Promise<void> {
    form.type()
    return save(undefined)
  }

  function note(): JSX.Element {
    if (projectId && adds) return 'Holds as well as what is set for all projects.'
    if (projectId) return !props.hasOwn && field.inProject !== 'usually' && 'The same as for all projects.'
    return props.hasOwn && `${props.projectName} has ${adds ? 'more' : 'a value'} of its own.`
  }

  return (
    <>
      <Switch>
        <Match when={control === 'switch'}>
          <Toggle label={key} on={value() === true} onChange={choose} />
        </Match>
        <Match when={control === 'choice'}>
          <select
            aria-label={key}
            onChange={(event) => choose(field.choices[event.currentTarget.selectedIndex]?.value)}
          >
            <For each={field.choices}>
              {(choice) => (
                <option value={String(choice.value ?? '')} selected={choice.value === value()}>
                  {choice.name}
                </option>
              )}
            </For>
          </select>
        </Match>
        <Match when={control === 'rules'}>
          <RuleList
            rules={(form.typed() as TypedRule[] | undefined) ?? (value() as PermissionRule[]).map(typedRule)}
            onInput={form.type}
            onFinish={finish}
          />
        </Match>
        <Match when>
          <Dynamic
            component={placeholders[control] ? 'textarea' : 'input'}
            classList={{ mono: control in placeholders }}
            aria-label={key}
            aria-invalid={form.problem() !== undefined}
            placeholder={placeholders[control]}
            inputMode={control === 'number' ? 'numeric' : undefined}
            spellcheck={false}
            value={(form.typed() as string | undefined) ?? toText(control, value())}
            onInput={(event: { currentTarget: { value: string } }) => form.type(event.currentTarget.value)}
            onKeyDown={(event: KeyboardEvent) =>
              event.key === 'Enter' && !placeholders[control] && !isComposing(event) && finish()
            }
            onBlur={finish}
          />
        </Match>
      </Switch>
      <div class="option-notes row wrap small">
        <Show when={form.problem()}>
          <p class="option-problem" role="alert">
            Not saved. {form.problem()}
          </p>
        </Show>
        <Show when={key === 'permissions.mode' && value() === 'bypassPermissions'}>
          <p class="option-problem" role="status">
            New chats in {projectId ? props.projectName : 'all projects'} run commands and edit files without
            asking.
          </p>
        </Show>
        <Show when={note()}>{(text) => <p class="muted">{text()}</p>}</Show>
        <Show when={!projectId && field.setBy === 'neovim'}>
          <Badge tone="info" title="A change here lasts until Neovim's setup() runs again.">
            Set by Neovim
          </Badge>
        </Show>
        <Show when={isSet() || form.problem()}>
          <Button variant="quiet" aria-label={`Reset ${key}`} onClick={reset}>
            Reset
          </Button>
        </Show>
      </div>
    </>
  )
}
