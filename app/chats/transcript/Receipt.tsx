import './Receipt.css'
import { For, Show } from 'solid-js'
import {
  receiptSummary,
  arrivals,
  needsAttention,
  rulesOn,
  wasMissed,
  type Receipt as Told,
  type ReceiptNode,
} from '#core/rules/receipt'
import { outcomeWords, type PassResult } from '#core/rules/passes'
import { useServices } from '../../services'
import { addressOf } from '../../topology/view'
import { Badge, type Tone } from '../../ui/Badge'
import { Disclosure } from '../../ui/Disclosure'
import type { OpenChat } from '../open-chat'

const toneOf = (node: ReceiptNode): Tone => (needsAttention(node) ? 'warning' : 'success')

const toneOfCommand = ({ outcome, failedBefore }: PassResult): Tone =>
  outcome === 'passed' ? 'success' : outcome === 'failed' && !failedBefore ? 'danger' : 'warning'

/** In full from the sidecar; without it, what the chat file holds. */
export function Receipt(props: { chat: OpenChat; turn: string | undefined; text: string }) {
  const receipt = () => props.chat.turn(props.turn)?.receipt
  const summary = () => (receipt() ? receiptSummary(receipt()!) : props.text.split('\n')[0])
  return (
    <Disclosure
      class="step receipt"
      summary={
        <>
          <strong>Receipt</strong>
          <span class="grow truncate">{summary()}</span>
          <Show when={receipt()?.broken.length}>
            <Badge tone="danger">Drift</Badge>
          </Show>
          <Show when={receipt()?.commands?.some((each) => toneOfCommand(each) === 'danger')}>
            <Badge tone="danger">Check failed</Badge>
          </Show>
          <Show when={receipt() && rulesOn(receipt()!).filter(wasMissed).length}>
            {(missed) => <Badge tone="warning">{missed()} not seen</Badge>}
          </Show>
        </>
      }
    >
      <Show when={receipt()} fallback={<p class="plain-text muted">{props.text.replace(/^.*\n?/, '')}</p>}>
        {(known) => <Details receipt={known()} projectId={props.chat.state()?.projectId ?? ''} />}
      </Show>
    </Disclosure>
  )
}

function Details(props: { receipt: Told; projectId: string }) {
  const { projects } = useServices()
  const withIds = (ids: string[]) => rulesOn(props.receipt).filter(({ id }) => ids.includes(id))
  const everywhere = () => rulesOn(props.receipt).filter(({ isProjectWide }) => isProjectWide)
  const elsewhere = () =>
    rulesOn(props.receipt).filter(
      ({ id, isProjectWide }) =>
        !isProjectWide && !props.receipt.files.some(({ nodeIds }) => nodeIds.includes(id)),
    )

  // A node costs its tokens once, however many of the files it governs.
  const firstFileOf = ({ id }: ReceiptNode) =>
    props.receipt.files.find(({ nodeIds }) => nodeIds.includes(id))?.path

  const rows = (nodes: ReceiptNode[], path?: string) => (
    <For each={nodes}>
      {(node) => (
        <li class="row">
          <a class="truncate" href={projects.pathTo('/context', props.projectId, node.id)}>
            {node.name}
          </a>
          <span class="grow" />
          <Show when={node.tokens > 0 && firstFileOf(node) === path}>
            <span class="receipt-tokens muted small">{node.tokens.toLocaleString('en')} tokens</span>
          </Show>
          <Show
            when={props.receipt.broken.find((at) => at.nodeId === node.id && (path ?? at.path) === at.path)}
          >
            {(at) => (
              <Badge tone="danger">
                broken at {path ? `line ${at().line}` : `${at().path}:${at().line}`}
              </Badge>
            )}
          </Show>
          <Badge tone={toneOf(node)}>{arrivals[node.sight]}</Badge>
        </li>
      )}
    </For>
  )
  const group = (title: string, nodes: ReceiptNode[]) => (
    <Show when={nodes.length > 0}>
      <h4 class="muted small">{title}</h4>
      <ul aria-label={title}>{rows(nodes)}</ul>
    </Show>
  )

  return (
    <>
      <For each={props.receipt.commands}>
        {(result) => (
          <div role="group" aria-label={result.command}>
            <h4 class="row">
              <a
                class="grow truncate mono"
                href={projects.pathTo('/context', props.projectId, result.ruleId)}
                title={result.ruleName}
              >
                $ {result.command}
              </a>
              <Show when={result.ms >= 100}>
                <span class="receipt-tokens muted small">{(result.ms / 1000).toFixed(1)} s</span>
              </Show>
              <Badge tone={toneOfCommand(result)}>{outcomeWords(result)}</Badge>
            </h4>
            <Show when={result.output}>
              <pre class="check-output">{result.output}</pre>
            </Show>
          </div>
        )}
      </For>
      <For each={props.receipt.files}>
        {({ path, nodeIds }) => (
          <>
            <h4 class="row">
              <a class="truncate mono" href={addressOf(path)} title="What governs this file, and why">
                {path}
              </a>
              <Show when={withIds(nodeIds).length === 0}>
                <span class="muted small">no rule is mapped here</span>
              </Show>
            </h4>
            <Show when={withIds(nodeIds).length > 0}>
              <ul aria-label={path}>{rows(withIds(nodeIds), path)}</ul>
            </Show>
          </>
        )}
      </For>
      {group('Every file', everywhere())}
      {group('Other files', elsewhere())}
    </>
  )
}
