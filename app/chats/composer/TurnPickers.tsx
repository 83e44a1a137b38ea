import { Show } from 'solid-js'
import { modeNames } from '#core/permissions/mode-names'
import type { ChatState } from '#core/protocol/chat-calls'
import { capitalized } from '#core/text/capitalized'
import { Select } from '../../ui/Select'
import type { OpenChat } from '../open-chat'

const namesOf = (all: { id: string; name: string }[]) =>
  Object.fromEntries(all.map(({ id, name }) => [id, name]))

export function TurnPickers(props: { chat: OpenChat; state: ChatState }) {
  const effort = () => props.state.effort ?? 'default'
  const efforts = () => {
    const taken = ['default', ...props.state.efforts]
    const nameOf = (id: string) =>
      `${capitalized(id)} effort${taken.includes(id) ? '' : ' (not for this model)'}`
    return Object.fromEntries([...taken, effort()].map((id) => [id, nameOf(id)]))
  }
  const models = () => ({ default: 'Default model', ...namesOf(props.state.models) })

  /** A value that is not among `names` is offered too, as it is. */
  const Choose = (choice: {
    label: string
    command: string
    value: string
    names: Record<string, string>
  }) => (
    <Select
      label={choice.label}
      title={choice.label}
      options={Object.keys({ ...choice.names, [choice.value]: '' })}
      nameOf={(id) => choice.names[id] ?? id}
      value={choice.value}
      onChange={(id) => props.chat.command(choice.command, id)}
    />
  )

  return (
    <>
      <Show when={props.state.agents.length > 1}>
        <Choose label="Agent" command="agent" value={props.state.agent} names={namesOf(props.state.agents)} />
      </Show>
      <Choose label="Model" command="model" value={props.state.model ?? 'default'} names={models()} />
      <Choose label="Effort" command="effort" value={effort()} names={efforts()} />
      <Choose
        label="Permission mode"
        command="permission"
        value={props.state.permissions.mode}
        names={modeNames}
      />
    </>
  )
}
