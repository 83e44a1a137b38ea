import { For, lazy, Show } from 'solid-js'
import type { RunningCall } from '#core/protocol/chat-calls'
import { counted } from '#core/text/numbers'
import { createClock, duration } from '../../ui/time'
import type { OpenChat } from '../open-chat'
import { RunningCheck } from './RunningCheck'
import { toolLabel, useShortPaths } from './tool-words'

const Terminal = lazy(async () => ({ default: (await import('../../ui/Terminal')).Terminal }))

const liveLines = 8

/** What the agent is doing now. */
export function Activity(props: { chat: OpenChat }) {
  const state = () => props.chat.state()
  const running = () => (state()?.asks.length ? [] : (state()?.running ?? []))
  const isThinking = () => state()?.status === 'responding' && running().length === 0 && !state()?.checking
  return (
    <div role="status" aria-label="Activity">
      <For each={running()}>{(call) => <Running chat={props.chat} call={call} />}</For>
      <Show when={state()?.checking}>{(check) => <RunningCheck running={check()} />}</Show>
      <Show when={state()?.working ?? (isThinking() && (state()?.activity ?? 'Working'))}>
        {(text) => <p class="activity">{text()}…</p>}
      </Show>
    </div>
  )
}

function Running(props: { chat: OpenChat; call: RunningCall }) {
  const short = useShortPaths(props.chat)
  const now = createClock()
  const ms = () => now() - props.call.startedAt
  return (
    <>
      <p class="activity" classList={{ nested: props.call.inSubagent }}>
        <strong>{toolLabel(props.call.name)}</strong>
        <span class="grow tool-words">
          <code>{short(props.call.argument)}</code> <span class="tool-about">{props.call.about}</span>
        </span>
        <span class="tool-fact" aria-hidden="true">
          {[props.call.steps && counted(props.call.steps, 'call'), ms() >= 1000 && duration(ms())]
            .filter(Boolean)
            .join(' · ')}
        </span>
      </p>
      <Show when={props.call.printed?.trim()}>
        <div class="activity-output" aria-live="off">
          <Terminal text={short(props.call.printed ?? '')} lines={liveLines} />
        </div>
      </Show>
    </>
  )
}
