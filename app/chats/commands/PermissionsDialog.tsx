import X from 'virtual:icons/x'
import { createSignal, For, Show } from 'solid-js'
import type { PermissionLists } from '#core/permissions/types'
import type { ChatState } from '#core/protocol/chat-calls'
import { Badge } from '../../ui/Badge'
import { Button, IconButton } from '../../ui/Button'
import { Card } from '../../ui/Card'
import { Dialog } from '../../ui/Dialog'
import { Field } from '../../ui/Field'
import { Form } from '../../ui/Form'
import { Select } from '../../ui/Select'
import type { OpenChat } from '../open-chat'

const lists = { allow: 'Run unasked', ask: 'Always ask', deny: 'Refuse' }
const listNames = ['allow', 'ask', 'deny'] as const
const examples: Record<string, string> = {
  Bash: 'git:*',
  Read: 'src/**/*.ts',
  Edit: 'src/**',
  Write: 'docs/**',
  WebFetch: 'github.com',
  WebSearch: '',
  Glob: '',
  Grep: '',
  Skill: '',
  Agent: '',
}

export function PermissionsDialog(props: { chat: OpenChat; state: ChatState; onClose: () => void }) {
  const [list, setList] = createSignal<keyof PermissionLists>('allow')
  const [tool, setTool] = createSignal('Bash')
  const [pattern, setPattern] = createSignal('')

  async function add(): Promise<void> {
    await props.chat.command(list(), pattern().trim() ? `${tool()}(${pattern().trim()})` : tool())
    setPattern('')
  }

  return (
    <Dialog title="Permissions of this chat" onClose={props.onClose}>
      <Form onSubmit={add}>
        <div class="permission-builder">
          <Field label="Tool">
            <Select label="Tool" options={Object.keys(examples)} value={tool()} onChange={setTool} />
          </Field>
          <Field label="Pattern (optional)">
            <input
              class="mono"
              placeholder={examples[tool()]}
              value={pattern()}
              onInput={(event) => setPattern(event.currentTarget.value)}
            />
          </Field>
          <Field label="List">
            <Select
              label="List"
              options={listNames}
              nameOf={(id) => lists[id]}
              value={list()}
              onChange={setList}
            />
          </Field>
          <Button type="submit">Add</Button>
        </div>
      </Form>
      <For each={listNames}>
        {(name) => (
          <Card title={lists[name]}>
            <div class="row wrap">
              <For each={props.state.permissions[name]} fallback={<span class="muted">Nothing</span>}>
                {(entry) => (
                  <span class="chip">
                    <code>{entry}</code>
                    <IconButton
                      label={`Remove ${entry}`}
                      icon={X}
                      onClick={() => props.chat.command(name, `-${entry}`)}
                    />
                  </span>
                )}
              </For>
            </div>
          </Card>
        )}
      </For>
      <Show when={props.state.grants.length > 0}>
        <Card title="Remembered answers">
          <For each={props.state.grants}>
            {(grant) => (
              <div class="row">
                <Badge tone={grant.action === 'allow' ? 'success' : 'danger'}>
                  {grant.action} in this {grant.inProject ? 'project' : 'chat'}
                </Badge>
                <code class="grow">
                  {grant.tool} {grant.subject}
                </code>
                <IconButton
                  label={`Forget ${grant.subject}`}
                  icon={X}
                  onClick={() => props.chat.call('chat.revokeGrant', { grant: { ...grant } })}
                />
              </div>
            )}
          </For>
        </Card>
      </Show>
    </Dialog>
  )
}
