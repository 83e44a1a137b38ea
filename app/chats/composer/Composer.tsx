import './Composer.css'
import { useLocation } from '@solidjs/router'
import ArrowUp from 'virtual:icons/arrow-up'
import Square from 'virtual:icons/square'
import X from 'virtual:icons/x'
import { createEffect, createMemo, createSignal, For, on, onMount, Show } from 'solid-js'
import { openMention } from '#core/chat/commands/context-entry'
import type { Completion, SendResult } from '#core/protocol/chat-calls'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { useServices } from '../../services'
import { Banner, ProblemBanner } from '../../ui/Banner'
import { Button, IconButton } from '../../ui/Button'
import { ChoiceList, createChoiceCursor } from '../../ui/ChoiceList'
import { explainKeys, isComposing, keyLabel, onShortcut } from '../../ui/shortcuts'
import { toastError } from '../../ui/toast'
import type { ChatWithRunner } from '../command-runner'
import { askToNotify } from './ask-to-notify'
import { AddContext, ContextChips } from './ContextEntries'
import { createDraft } from './draft'
import type { OpenChat } from '../open-chat'
import { PendingBanner, SendLater } from './SendLater'
import { ChatImage } from '../transcript/ChatImage'
import { TurnPickers } from './TurnPickers'

const onlyImages = 'Only images can be attached. Put any other file in the project, and mention it with @.'
const steerKeys = { key: 'Enter', mod: true }

export function Composer(props: { chat: ChatWithRunner; onSend: () => void }) {
  const { chat } = props
  const { projects } = useServices()
  let box!: HTMLTextAreaElement
  const draft = createDraft(chat)
  const [completions, setCompletions] = createSignal<Completion[]>([])
  const [problem, setProblem] = createSignal<string>()
  const [question, setQuestion] = createSignal<SendResult['confirm']>()
  const lineStart = () => box.value.slice(0, box.selectionStart).lastIndexOf('\n') + 1
  const typedLine = () => box.value.slice(lineStart(), box.selectionStart)
  const isEmpty = () => draft.text().trim() === '' && !chat.state()?.images.length
  const attaching = new Set<Promise<unknown>>()
  const stop = () => chat.call('chat.stop', {})

  const cursor = createChoiceCursor(
    createMemo(() =>
      completions().map((completion) => ({
        label: completion.insert,
        detail: completion.detail,
        choose: () => accept(completion),
      })),
    ),
    ({ choose }) => choose(),
  )

  function accept({ insert, from }: Completion): void {
    box.setRangeText(`${insert} `, lineStart() + from, box.selectionStart, 'end')
    onInput()
  }

  function onInput(): void {
    draft.edit(box.value)
    setQuestion()
    suggest()
  }

  /** The last typing came while the link was down, so it got no completions. */
  let isUnanswered = false
  createEffect(
    on(chat.isLive, (isLive) => isLive && isUnanswered && document.activeElement === box && suggest()),
  )

  function suggest(): void {
    isUnanswered = !chat.isLive()
    const typed = typedLine()
    // A stale list must not take the Enter meant to send.
    setCompletions((shown) =>
      shown.filter(
        ({ insert, from }) => insert !== typed.slice(from) && insert.includes(typed.slice(from + 1)),
      ),
    )
    if (!typed.startsWith('/') && !openMention(typed)) return void setCompletions([])
    chat.call('chat.complete', { typed }).then(
      (found) =>
        typedLine() === typed &&
        setCompletions(found.some(({ insert, from }) => insert === typed.slice(from)) ? [] : found),
      () => setCompletions([]),
    )
  }

  async function send(options: { steer?: boolean; choice?: string } = {}): Promise<void> {
    // The box is there before a new chat has arrived.
    if (!chat.isLive()) await chat.opened()
    // An image that was pasted a moment ago belongs to this message.
    if (attaching.size > 0) await Promise.all(attaching)
    if (isEmpty()) return
    setProblem()
    setQuestion()
    setCompletions([])
    askToNotify()
    props.onSend()
    box.focus()
    try {
      const result = await draft.send(options)
      setQuestion(result.confirm)
      chat.follow(result)
    } catch (error) {
      setProblem(messageOf(error))
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return
    const chosen = completions()[cursor.index()]
    // After a space, Enter sends, unless the person has moved to one of the suggestions.
    const isUntyped = /\s$/.test(typedLine()) && cursor.index() === 0
    if (event.key === 'Tab' && chosen) accept(chosen)
    else if (!(event.key === 'Enter' && isUntyped) && cursor.press(event)) return
    else if (event.key === 'Enter' && !event.shiftKey) void send({ steer: event.ctrlKey || event.metaKey })
    else if (event.key === 'Escape' && chosen) setCompletions([])
    else if (event.key === 'Escape') focusFirst('.transcript-scroller')
    else if (event.key === 'ArrowUp' && box.value === '')
      focusFirst('.ask .primary:enabled, .ask fieldset input')
    else return
    event.preventDefault()
  }

  function attach(event: Event, files: FileList | undefined): void {
    const all = Array.from(files ?? [])
    if (all.length === 0) return
    event.preventDefault()
    const images = all.filter(({ type }) => type.startsWith('image/'))
    const others = all.filter((file) => !images.includes(file)).map(({ name }) => name)
    setProblem(others.length > 0 ? `Not attached: ${others.join(', ')}. ${onlyImages}` : undefined)
    for (const image of images) {
      const attached = dataUrlOf(image)
        .then((dataUrl) => chat.call('chat.attachImage', { dataUrl }))
        .catch(toastError)
        .finally(() => attaching.delete(attached))
      attaching.add(attached)
    }
  }

  onShortcut({ key: '.', mod: true, whileTyping: true }, 'Stop the reply', stop)
  onShortcut({ key: 'i' }, 'Write a message', () => box.focus())
  explainKeys('In the message', {
    'Send, or queue during a reply': ['Enter'],
    'Steer the running reply': [steerKeys],
    'New line': [{ key: 'Enter', shift: true }],
    'Commands and skills': ['/'],
    'Mention a file': ['@'],
    'Go to what the agent asks': ['ArrowUp'],
    'Leave the field': ['Escape'],
  })
  // A new chat is there to be typed in; reading an old one leaves the panel shortcuts working.
  const { state: arrival } = useLocation<{ isNew: boolean }>()
  onMount(() => arrival?.isNew && box.focus())
  const isTrusted = createMemo(() => projects.byId(chat.state()?.projectId ?? '')?.trusted)
  createEffect(on(isTrusted, (trusted) => trusted && setProblem()))
  // Answering removes the focused button, so the focus comes back here.
  const askId = createMemo(() => chat.state()?.asks[0]?.id)
  createEffect(on(askId, (_, before) => before && document.activeElement === document.body && box.focus()))

  return (
    <>
      <ProblemBanner text={problem()} />
      <Show when={question()}>
        {(asked) => (
          <Banner tone="warning" inset>
            <p>{asked().question}</p>
            <For each={asked().choices}>
              {({ id, label }) => <Button onClick={() => send({ choice: id })}>{label}</Button>}
            </For>
            <Button variant="quiet" onClick={() => setQuestion()}>
              Cancel
            </Button>
          </Banner>
        )}
      </Show>
      <PendingBanner chat={chat} />
      <div
        class="composer"
        onDragOver={(event) => event.dataTransfer?.types.includes('Files') && event.preventDefault()}
        onDrop={(event) => attach(event, event.dataTransfer?.files)}
      >
        <Show when={completions().length > 0}>
          <ChoiceList label="Completions" cursor={cursor} tabIndex={0} />
        </Show>
        <ContextChips chat={chat} />
        <div class="composer-images">
          <For each={chat.state()?.images}>
            {(name) => (
              <div>
                <ChatImage chat={chat} name={name} />
                <IconButton
                  variant="plain"
                  label="Remove image"
                  icon={X}
                  onClick={() => chat.call('chat.removeImage', { name })}
                />
              </div>
            )}
          </For>
        </div>
        <textarea
          ref={box}
          aria-label="Message"
          aria-autocomplete="list"
          aria-activedescendant={cursor.activeId()}
          rows={1}
          placeholder={placeholder(chat)}
          value={draft.text()}
          onInput={onInput}
          onKeyDown={onKeyDown}
          onBlur={() => setCompletions([])}
          onPaste={(event) => attach(event, event.clipboardData?.files)}
        />
        <div class="composer-bar">
          <div class="grow">
            <Show when={chat.state()}>{(state) => <TurnPickers chat={chat} state={state()} />}</Show>
          </div>
          <AddContext chat={chat} />
          <SendLater chat={chat} draft={draft} />
          <Show when={chat.isResponding() || chat.state()?.running.length}>
            <IconButton variant="plain" class="composer-stop" label="Stop" icon={Square} onClick={stop} />
          </Show>
          <IconButton
            variant="primary"
            label="Send"
            icon={ArrowUp}
            disabled={!chat.isLive() || isEmpty()}
            onClick={() => void send()}
          />
        </div>
      </div>
    </>
  )
}

function focusFirst(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.focus()
}

async function dataUrlOf(image: File): Promise<string> {
  refuseOver(limits.imageBytes, image.size, 'This image')
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('load', () => resolve(reader.result as string))
    reader.addEventListener('error', () => reject(new Error(`${image.name} could not be read.`)))
    reader.readAsDataURL(image)
  })
}

function placeholder(chat: OpenChat): string {
  if (!chat.isLive()) return chat.document() ? 'The bridge is offline. What you type is kept.' : ''
  if (chat.state()?.asks.length) return '↑ to answer, or queue a message'
  if (!chat.isResponding()) return 'Ask anything'
  return `Enter queues${chat.state()?.cannotSteer ? '; this agent cannot be steered' : `, ${keyLabel(steerKeys)} steers`}`
}
