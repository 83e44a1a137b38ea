import Undo2 from 'virtual:icons/undo-2'
import { For, Match, Show, Switch } from 'solid-js'
import type { Header } from '#core/chat/header'
import { withChatNames } from '#core/chat/orchestration/delivery'
import { wasSteered } from '#core/chat/reply/steering'
import { timeOfStamp } from '#core/chat/time'
import { useServices } from '../../services'
import { Banner } from '../../ui/Banner'
import { IconButton } from '../../ui/Button'
import { Card } from '../../ui/Card'
import { CopyButton } from '../../ui/CopyButton'
import { Disclosure } from '../../ui/Disclosure'
import { Markdown } from '../../ui/Markdown'
import { clockTime, dateAndTime } from '../../ui/time'
import { ChangedFiles } from '../changes/ChangedFiles'
import type { ChatWithRunner } from '../command-runner'
import type { OpenChat } from '../open-chat'
import { ChatImage } from './ChatImage'
import { Receipt } from './Receipt'
import { textUnder, type RowContent } from '../rows'
import { Lookups, ToolCall } from './ToolCall'

export function TranscriptRow(props: { chat: ChatWithRunner; content: RowContent }) {
  const as = <Kind extends RowContent['kind']>(kind: Kind) =>
    props.content.kind === kind && (props.content as RowContent & { kind: Kind })
  return (
    <Switch>
      <Match when={as('text')}>
        {(part) => (
          <Markdown text={part().text} linksFiles streaming={part().isOpenEnd && props.chat.isResponding()} />
        )}
      </Match>
      <Match when={as('message')}>{(message) => <Message chat={props.chat} message={message()} />}</Match>
      <Match when={as('tool')}>
        {(tool) => <ToolCall chat={props.chat} turn={tool().turn} tool={tool()} />}
      </Match>
      <Match when={as('lookups')}>
        {(run) => <Lookups chat={props.chat} turn={run().turn} tools={run().tools} />}
      </Match>
      <Match when={as('end')}>
        {(end) => (
          <div class="reply-end row">
            <CopyButton label="Copy reply" text={() => textUnder(props.chat.document(), end().header)} />
            <Time chat={props.chat} header={end().header} />
          </div>
        )}
      </Match>
      <Match when={as('changes')}>
        {(changes) => <ChangedFiles chat={props.chat} changes={changes()} />}
      </Match>
      <Match when={as('receipt')}>
        {(receipt) => <Receipt chat={props.chat} turn={receipt().turn} text={receipt().text} />}
      </Match>
      <Match when={as('tokens')}>{(tokens) => <p class="tokens muted small">{tokens().text}</p>}</Match>
      <Match when={as('thinking')}>
        {(thinking) => (
          <Disclosure
            class="step"
            summary={
              <>
                <strong>Thinking</strong>
                <span class="grow truncate">{thinking().text.slice(0, 200)}</span>
              </>
            }
          >
            <p class="plain-text muted">{thinking().text}</p>
          </Disclosure>
        )}
      </Match>
      <Match when={as('error')}>
        {(error) => (
          <Banner tone="danger" inset>
            <p class="plain-text">{error().text}</p>
          </Banner>
        )}
      </Match>
      <Match when={as('summary')}>
        {(summary) => (
          <Card title="Summary">
            <Markdown text={summary().text} />
          </Card>
        )}
      </Match>
    </Switch>
  )
}

function Message(props: { chat: ChatWithRunner; message: RowContent & { kind: 'message' } }) {
  const { chats } = useServices()
  const header = () => props.message.header
  const chatAt = (path: string | undefined) => chats.at(chats.byId[props.chat.id]?.projectId, path)
  const sender = () => chatAt(header().from)
  const withNames = () =>
    withChatNames(props.message.text, (path) => {
      const chat = chatAt(path)
      return chat && chats.nameOf(chat)
    })
  const canRewind = () =>
    props.chat.isLive() &&
    !props.chat.isResponding() &&
    !wasSteered(props.chat.turn(props.message.replyAbove))
  const images = () => (props.message.isFirstPiece ? props.chat.turn(props.message.turn)?.images : undefined)
  return (
    <div
      class="message"
      classList={{ continued: !props.message.isFirstPiece, delivered: header().kind !== 'User' }}
    >
      <Show when={props.message.isFirstPiece && header().kind !== 'User'}>
        <p class="muted small">
          <strong>{header().kind}</strong>
          <Show when={header().from}>
            {' from '}
            <Show when={sender()} fallback={header().from}>
              {(chat) => <a href={`/chats/${chat().id}`}>{chats.nameOf(chat())}</a>}
            </Show>
          </Show>
        </p>
      </Show>
      <Show when={props.message.isFirstPiece}>
        <div class="message-actions">
          <Show when={canRewind() && props.message.turn}>
            {(turn) => (
              <IconButton
                label="Rewind to here"
                icon={Undo2}
                onClick={() => props.chat.run('rewind', JSON.stringify({ turn: turn() }))}
              />
            )}
          </Show>
          <CopyButton label="Copy" text={() => textUnder(props.chat.document(), header())} />
          <Time chat={props.chat} header={header()} />
        </div>
      </Show>
      <Show
        when={header().kind !== 'User'}
        fallback={
          <p class="plain-text" dir="auto">
            {props.message.text}
          </p>
        }
      >
        <Markdown text={withNames()} linksFiles />
      </Show>
      <For each={images()}>{(name) => <ChatImage chat={props.chat} name={name} />}</For>
    </div>
  )
}

function Time(props: { chat: OpenChat; header: Header }) {
  return (
    <Show when={timeOfStamp(props.header.stamp ?? '', props.chat.timeZone())}>
      {(time) => (
        <time class="muted small" title={dateAndTime(time())}>
          {clockTime(time())}
        </time>
      )}
    </Show>
  )
}
