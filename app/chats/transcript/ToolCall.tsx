import './ToolCall.css'
import { createEffect, createMemo, Index, lazy, Match, on, Show, Switch } from 'solid-js'
import type { ToolOutcome } from '#core/chat/reply/events'
import { lookupOf } from '#core/chat/reply/lookups'
import { argumentOf } from '#core/chat/reply/reply-writer'
import { ruleStopIn } from '#core/chat/reply/rule-stop'
import { factsOf, type ToolFacts } from '#core/chat/reply/tool-facts'
import type { ToolDetail } from '#core/protocol/chat-calls'
import { counted } from '#core/text/numbers'
import { Badge } from '../../ui/Badge'
import { CodeBlock } from '../../ui/CodeBlock'
import { Disclosure } from '../../ui/Disclosure'
import { Markdown } from '../../ui/Markdown'
import { duration } from '../../ui/time'
import { LineCounts } from '../changes/LineCounts'
import type { OpenChat } from '../open-chat'
import { ChatImage } from './ChatImage'
import { OpenInNeovim } from '../OpenInNeovim'
import type { ToolContent } from '../rows'
import { toolLabel, useShortPaths } from './tool-words'

const ToolForm = lazy(() => import('./ToolForm'))

const fileTools = new Set(['Read', 'Edit', 'MultiEdit', 'Write'])

const mostLinesUnfolded = 40
const recentRows = 30

type Ending = ToolFacts & Partial<Pick<ToolOutcome, 'isError' | 'stop'>>

interface InReply {
  chat: OpenChat
  turn: string | undefined
}

function endingOf({ chat, turn }: InReply, { index, result }: ToolContent): Ending {
  const record = chat.turn(turn)
  return {
    ...record?.toolFacts?.[index],
    isError: record?.failedTools.includes(index),
    stop: record?.stoppedTools ? record.stoppedTools[index] : ruleStopIn(result),
  }
}

export function ToolCall(props: InReply & { tool: ToolContent }) {
  const ending = createMemo(() => endingOf(props, props.tool))
  const isRecent = props.chat
    .rows()
    .slice(-recentRows)
    .some((row) => row.content() === props.tool)
  function isSmallChange(): boolean {
    const { lines } = ending()
    // A new file shows only its start.
    const isNewFile = props.tool.name === 'Write' && lines?.removed === 0
    return isNewFile || (lines !== undefined && lines.added + lines.removed <= mostLinesUnfolded)
  }
  return (
    <>
      <Disclosure
        class="step"
        startsOpen={isRecent && isSmallChange()}
        summary={
          <Summary
            chat={props.chat}
            name={props.tool.name}
            argument={props.tool.argument}
            result={props.tool.result}
            ending={ending()}
          />
        }
        action={
          <Show when={fileTools.has(props.tool.name)}>
            <OpenInNeovim
              chat={props.chat}
              place={{ path: props.tool.argument, tool: { turn: props.turn ?? '', index: props.tool.index } }}
            />
          </Show>
        }
      >
        <Details chat={props.chat} turn={props.turn} tool={props.tool} steps={ending().steps} />
      </Disclosure>
      <Index each={ending().images}>
        {(name) => <ChatImage chat={props.chat} name={name()} alt={`From ${toolLabel(props.tool.name)}`} />}
      </Index>
    </>
  )
}

/** Reads and searches in a row, as one line. */
export function Lookups(props: InReply & { tools: ToolContent[] }) {
  const short = useShortPaths(props.chat)
  const kinds = createMemo(() => props.tools.map(lookupOf))
  const endings = createMemo(() => props.tools.map((tool) => endingOf(props, tool)))
  const count = (kind: string) => kinds().filter((other) => other === kind).length
  const denied = () => endings().filter(({ denial }) => denial).length
  const failed = () => endings().filter(({ isError }) => isError).length - denied()
  const title = () =>
    [
      count('read') > 0 && counted(count('read'), 'read'),
      count('search') > 0 && counted(count('search'), 'search', 'searches'),
    ]
      .filter(Boolean)
      .join(', ')
  return (
    <Disclosure
      class="step"
      summary={
        <>
          <strong>{title()}</strong>
          <code class="grow truncate">
            {props.tools.map(({ argument }) => short(argument).slice(0, 80)).join(', ')}
          </code>
          <Show when={denied() > 0}>
            <Badge tone="warning">{denied()} denied</Badge>
          </Show>
          <Show when={failed() > 0}>
            <Badge tone="danger">{failed()} failed</Badge>
          </Show>
        </>
      }
    >
      <div>
        <Index each={props.tools}>
          {(tool) => <ToolCall chat={props.chat} turn={props.turn} tool={tool()} />}
        </Index>
      </div>
    </Disclosure>
  )
}

function Summary(props: { chat: OpenChat; name: string; argument: string; result: string; ending: Ending }) {
  const short = useShortPaths(props.chat)
  // For a subagent with no type, the argument is only the start of its task, which `about` would repeat.
  const isRepeated = () => props.ending.about?.startsWith(props.argument.replace(/\.{3}$/, ''))
  return (
    <>
      <strong>{toolLabel(props.name)}</strong>
      <span class="grow tool-words">
        <Show when={props.name === 'Bash' || !isRepeated()}>
          <code>{short(props.argument.slice(0, 400))}</code>
        </Show>{' '}
        <span class="tool-about" title={props.ending.about}>
          {props.ending.about}
        </span>
      </span>
      <LineCounts of={props.ending.lines} />
      <Show when={props.ending.steps}>
        {(steps) => <span class="tool-fact">{counted(steps(), 'call')}</span>}
      </Show>
      <Show when={props.ending.ms}>{(ms) => <span class="tool-fact">{duration(ms())}</span>}</Show>
      <Switch>
        <Match when={props.ending.stop === 'held'}>
          <Badge tone="info" title="Not written yet: the agent was handed this file's rules first">
            Held for its rules
          </Badge>
        </Match>
        <Match when={props.ending.stop === 'refused'}>
          <Badge tone="warning">Refused by a rule</Badge>
        </Match>
        <Match when={props.ending.denial}>
          <Badge tone="warning">Denied</Badge>
          <span class="tool-reason denial small">{short(props.ending.denial ?? '')}</span>
        </Match>
        <Match when={props.ending.isError && props.ending.exitCode}>
          <Badge tone="danger">Exit {props.ending.exitCode}</Badge>
        </Match>
        <Match when={props.ending.isError}>
          <Badge tone="danger">Failed</Badge>
          <span class="tool-reason small">{short(props.result.slice(0, 200).split('\n', 1)[0] ?? '')}</span>
        </Match>
      </Switch>
    </>
  )
}

/** In full from the sidecar; without it, what the chat file holds. */
function Details(props: InReply & { tool: ToolContent; steps: number | undefined }) {
  const found = props.chat.query('chat.tool', () => ({ turn: props.turn ?? '', index: props.tool.index }))
  const steps = createMemo(() => props.steps)
  createEffect(on(steps, found.refetch, { defer: true }))
  // The file may have been edited by hand since.
  const detail = () => (found.value()?.name === props.tool.name ? found.value() : undefined)
  const fromFile = () => (
    <Show when={!found.loading()}>
      <CodeBlock code={props.tool.argument} />
      <Show when={props.tool.result}>{(result) => <CodeBlock code={result()} />}</Show>
    </Show>
  )
  return (
    <Show when={detail()} fallback={fromFile()}>
      {(tool) => (
        <ToolForm chat={props.chat} tool={tool()} isAnswered={tool().steps.some((step) => 'text' in step)}>
          <Index each={tool().steps}>{(step) => <SubagentStep chat={props.chat} step={step()} />}</Index>
        </ToolForm>
      )}
    </Show>
  )
}

/** Steps are only added, so one never changes. */
function SubagentStep(props: { chat: OpenChat; step: ToolDetail['steps'][number] }) {
  const { chat, step } = props
  return (
    <>
      {'text' in step ? (
        <Markdown text={step.text} linksFiles />
      ) : (
        <Disclosure
          class="step"
          summary={
            <Summary
              chat={chat}
              name={step.name}
              argument={argumentOf(step)}
              result={step.output}
              ending={{ ...step, ...factsOf(step, step, 0) }}
            />
          }
        >
          <ToolForm chat={chat} tool={step} />
        </Disclosure>
      )}
    </>
  )
}
