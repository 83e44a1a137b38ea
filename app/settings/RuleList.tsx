import Plus from 'virtual:icons/plus'
import Trash from 'virtual:icons/trash'
import { For, Index, Show } from 'solid-js'
import { fieldsFor, ruleFields, type RuleField } from '#core/permissions/rule-fields'
import type { PermissionRule } from '#core/permissions/types'
import { Button, IconButton } from '../ui/Button'
import { Field } from '../ui/Field'
import { Select } from '../ui/Select'
import { linesOf } from './setting-text'

/** A rule as it stands in the form. */
export type TypedRule = Record<RuleField | 'tools' | 'message', string> & Pick<PermissionRule, 'action'>

const fields: Record<RuleField, { label: string; example: string }> = {
  paths: { label: 'Paths', example: 'migrations/**' },
  commands: { label: 'Commands that start with', example: 'git push' },
  patterns: { label: 'Commands that match a Lua pattern', example: '^yarn%f[%W]' },
  domains: { label: 'Domains', example: '*.python.org' },
}

const toolsOf = (rule: TypedRule) => rule.tools.split(/[\s,]+/).filter(Boolean)

export function typedRule({ action, tools, message = '', ...lists }: PermissionRule): TypedRule {
  const texts = Object.fromEntries(ruleFields.map((field) => [field, lists[field]?.join('\n') ?? '']))
  return { ...(texts as Record<RuleField, string>), action, tools: tools.join(', '), message }
}

export function ruleOf(typed: TypedRule): PermissionRule {
  const rule: PermissionRule = { tools: toolsOf(typed), action: typed.action }
  for (const field of ruleFields) if (typed[field].trim()) rule[field] = linesOf(typed[field])
  if (typed.message.trim()) rule.message = typed.message.trim()
  return rule
}

interface RuleListProps {
  rules: TypedRule[]
  onInput: (rules: TypedRule[]) => void
  /** Nothing more is being typed. */
  onFinish: () => void
}

export function RuleList(props: RuleListProps) {
  let list!: HTMLDivElement

  function add(): void {
    props.onInput([...props.rules, typedRule({ action: 'deny', tools: ['Bash'] })])
    list.querySelector<HTMLElement>('.rule:last-of-type input')?.focus()
  }

  function remove(at: number): void {
    props.onInput(props.rules.toSpliced(at, 1))
    props.onFinish()
  }

  const form = (rule: () => TypedRule, at: number) => {
    const set = (typed: Partial<TypedRule>) => props.onInput(props.rules.with(at, { ...rule(), ...typed }))
    const shown = () =>
      ruleFields.filter((field) => rule()[field] || fieldsFor(toolsOf(rule())).includes(field))
    return (
      <fieldset
        class="rule stack"
        aria-label={`Rule ${at + 1}`}
        onFocusOut={({ currentTarget, relatedTarget }) =>
          currentTarget.contains(relatedTarget as Node | null) || props.onFinish()
        }
      >
        <div class="row">
          <Select
            label="Action"
            options={['deny', 'allow']}
            nameOf={(action) => (action === 'deny' ? 'Deny' : 'Allow')}
            value={rule().action}
            onChange={(action) => set({ action })}
          />
          <input
            class="grow mono"
            aria-label="Tools"
            placeholder="Bash, or Read, Edit, or WebFetch"
            spellcheck={false}
            value={rule().tools}
            onInput={(event) => set({ tools: event.currentTarget.value })}
          />
          <IconButton label={`Remove rule ${at + 1}`} icon={Trash} onClick={() => remove(at)} />
        </div>
        <div class="rule-fields">
          <For each={shown()}>
            {(field) => (
              <Field label={fields[field].label}>
                <textarea
                  class="mono"
                  placeholder={`One per line, such as ${fields[field].example}`}
                  spellcheck={false}
                  value={rule()[field]}
                  onInput={(event) => set({ [field]: event.currentTarget.value })}
                />
              </Field>
            )}
          </For>
        </div>
        <Show when={rule().action === 'deny'}>
          <Field label="What the agent is told">
            <input value={rule().message} onInput={(event) => set({ message: event.currentTarget.value })} />
          </Field>
        </Show>
      </fieldset>
    )
  }

  return (
    <div ref={list} class="rule-list stack">
      <Index each={props.rules}>{form}</Index>
      <div class="row">
        <Button icon={Plus} onClick={add}>
          Add rule
        </Button>
      </div>
    </div>
  )
}
