import { For, Show } from 'solid-js'
import { modeNames } from '#core/permissions/mode-names'
import type { ChatState } from '#core/protocol/chat-calls'
import { toastError } from '../../ui/toast'
import type { OpenChat } from '../open-chat'

interface Option {
  id: string
  name: string
}

export function TurnPickers(props: { chat: OpenChat; state: ChatState }) {
  const efforts = () => {
    const taken = ['default', ...props.state.efforts]
    return [...new Set([...taken, props.state.effort ?? 'default'])].map((id) => ({
      id,
      name: `${id.charAt(0).toUpperCase()}${id.slice(1)} effort${taken.includes(id) ? '' : ' (not for this model)'}`,
    }))
  }

  function Choose(choice: { label: string; command: string; value: string; options: Option[] }) {
    const names = () =>
      new Map([[choice.value, choice.value], ...choice.options.map(({ id, name }) => [id, name] as const)])
    const ids = () => [...new Set([...choice.options.map(({ id }) => id), choice.value])]
    return (
      <select
        aria-label={choice.label}
        title={choice.label}
        onChange={({ currentTarget: select }) =>
          props.chat
            .call('chat.command', { name: choice.command, argument: select.value })
            .catch((error: unknown) => {
              select.value = choice.value
              toastError(error)
            })
        }
      >
        <For each={ids()}>
          {(id) => (
            <option value={id} selected={id === choice.value}>
              {names().get(id)}
            </option>
          )}
        </For>
      </select>
    )
  }

  return (
    <>
      <Show when={props.state.agents.length > 1}>
        <Choose label="Agent" command="agent" value={props.state.agent} options={props.state.agents} />
      </Show>
      <Choose
        label="Model"
        command="model"
        value={props.state.model ?? 'default'}
        options={[{ id: 'default', name: 'Default model' }, ...props.state.models]}
      />
      <Choose label="Effort" command="effort" value={props.state.effort ?? 'default'} options={efforts()} />
      <Choose
        label="Permission mode"
        command="permission"
        value={props.state.permissions.mode}
        options={Object.entries(modeNames).map(([id, name]) => ({ id, name }))}
      />
    </>
  )
}
