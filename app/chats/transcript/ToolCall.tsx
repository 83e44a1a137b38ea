import { createResource, For, Match, Show, Switch } from 'solid-js'
import type { ToolOutcome, ToolRun } from '#core/chat/reply/events'
import { argumentOf } from '#core/chat/reply/reply-writer'
import type { RuleStop } from '#core/permissions/types'
import { useServices } from '../../services'
import { Badge } from '../../ui/Badge'
import { CodeBlock } from '../../ui/CodeBlock'
import { Disclosure } from '../../ui/Disclosure'
import { Markdown } from '../../ui/Markdown'
import type { OpenChat } from '../open-chat'
import { OpenInNeovim } from '../OpenInNeovim'
import type { RowContent } from '../rows'

type Tool = RowContent & { kind: 'tool' }

const fileTools = new Set(['Read', 'Edit', 'MultiEdit', 'Write'])

export function toolLabel(name: string): string {
  return name.replace(/^mcp__.*?__/, '')
}

export function ToolCall(props: { chat: OpenChat; tool: Tool }) {
  const failed = () => props.chat.turn(props.tool.turn)?.failedTools.includes(props.tool.index)
  return (
    <Disclosure
      class="step"
      summary={
        <Summary
          chat={props.chat}
          name={props.tool.name}
          argument={props.tool.argument}
          stop={props.chat.turn(props.tool.turn)?.stoppedTools?.[props.tool.index]}
          failed={failed()}
        />
      }
      action={
        <Show when={fileTools.has(props.tool.name)}>
          <OpenInNeovim
            chat={props.chat}
            place={{
              path: props.tool.argument,
              tool: { turn: props.tool.turn ?? '', index: props.tool.index },
            }}
          />
        </Show>
      }
    >
      <Details chat={props.chat} tool={props.tool} />
    </Disclosure>
  )
}

function Summary(props: {
  chat: OpenChat
  name: string
  argument: string
  stop?: RuleStop
  failed?: boolean
}) {
  const { projects, chats } = useServices()
  const root = () => `${projects.byId(chats.byId[props.chat.id]?.projectId ?? '')?.path}/`
  const argument = () => props.argument.slice(props.argument.startsWith(root()) ? root().length : 0, 400)
  return (
    <>
      <strong>{toolLabel(props.name)}</strong>
      <code class="grow truncate">{argument()}</code>
      <Switch>
        <Match when={props.stop === 'held'}>
          <Badge tone="info" title="Not written yet: the agent was handed this file's rules first">
            Held for its rules
          </Badge>
        </Match>
        <Match when={props.stop === 'refused'}>
          <Badge tone="warning">Refused by a rule</Badge>
        </Match>
        <Match when={props.failed}>
          <Badge tone="danger">Failed</Badge>
        </Match>
      </Switch>
    </>
  )
}

/** In full from the sidecar; without it, what the chat file holds. */
function Details(props: { chat: OpenChat; tool: Tool }) {
  const [detail] = createResource(async () => {
    const found = await props.chat
      .call('chat.tool', { turn: props.tool.turn ?? '', index: props.tool.index })
      .catch(() => undefined)
    // The file may have been edited by hand since.
    return found?.name === props.tool.name ? found : undefined
  })
  const fromFile = () => (
    <>
      <CodeBlock code={props.tool.argument} />
      <Show when={props.tool.result}>{(result) => <CodeBlock code={result()} />}</Show>
    </>
  )
  return (
    <Show when={detail.state === 'ready'}>
      <Show when={detail()} fallback={fromFile()}>
        {(tool) => (
          <>
            <Input tool={tool()} />
            <For each={tool().steps}>
              {(step) =>
                'text' in step ? (
                  <Markdown text={step.text} />
                ) : (
                  <Disclosure
                    class="step"
                    summary={
                      <Summary
                        chat={props.chat}
                        name={step.name}
                        argument={argumentOf(step)}
                        stop={step.stop}
                        failed={step.isError}
                      />
                    }
                  >
                    <Input tool={step} />
                    <Output tool={step} />
                  </Disclosure>
                )
              }
            </For>
            <Output tool={tool()} />
          </>
        )}
      </Show>
    </Show>
  )
}

function Input(props: { tool: ToolRun }) {
  const command = () => (typeof props.tool.input.command === 'string' ? props.tool.input.command : undefined)
  return (
    <CodeBlock
      code={command() ?? JSON.stringify(props.tool.input, null, 2)}
      language={command() ? 'sh' : 'json'}
    />
  )
}

function Output(props: { tool: ToolOutcome }) {
  return (
    <Show when={props.tool.output.trim()} fallback={<p class="muted small">No output.</p>}>
      <CodeBlock code={props.tool.output} />
    </Show>
  )
}
