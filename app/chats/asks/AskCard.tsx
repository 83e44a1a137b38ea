import './AskCard.css'
import { ErrorBoundary, For, Index, Match, Show, Switch, type ParentProps } from 'solid-js'
import { createStore } from 'solid-js/store'
import type { Answer, Approval, ApprovalAction, Ask, Question } from '#core/chat/asks/asks'
import { splitAtCodeSpans } from '#core/text/code-spans'
import { messageOf } from '#core/text/message-of'
import { visible } from '#core/text/visible'
import { Button } from '../../ui/Button'
import { DiffView } from '../../ui/DiffView'
import { Form } from '../../ui/Form'
import { createHalfTyped } from '../../ui/half-typed'
import { Terms } from '../../ui/Terms'

interface Answerable {
  onAnswer: (answer: Answer) => Promise<void>
}

/** Keeps what is typed for an ask until it is answered, here or in the Inbox. */
function createUnsent<Value>(props: Answerable & { id: string }) {
  const [value, set] = createHalfTyped<Value>(`answer.${props.id}`)
  return [value, set, (answer: Answer) => props.onAnswer(answer).then(() => set())] as const
}

type Unsent<Value> = ReturnType<typeof createUnsent<Value>>
type CardProps = Answerable & { ask: Ask; more?: number }

/** One that cannot be shown leaves the rest of the screen working, and can only be refused. */
export function AskCard(props: CardProps) {
  const refuse = () =>
    props.onAnswer(props.ask.kind === 'question' ? { answers: [] } : { action: 'deny_once' })
  return (
    <ErrorBoundary
      fallback={(error: unknown) => (
        <section class="ask" aria-label="Cannot be shown">
          <p>What the agent asks cannot be shown: {messageOf(error)}</p>
          <div class="row">
            <Button variant="danger" onClick={refuse}>
              Deny
            </Button>
          </div>
        </section>
      )}
    >
      <Card {...props} />
    </ErrorBoundary>
  )
}

function Card(props: CardProps) {
  const titles = { approval: 'Approval needed', plan: 'Start on this plan?', question: 'The agent asks' }
  return (
    <section class="ask" aria-label={titles[props.ask.kind]} aria-live="polite">
      <header class="row">
        <h3 class="grow truncate">
          {props.ask.kind === 'approval' ? `Allow ${props.ask.tool}?` : titles[props.ask.kind]}
        </h3>
        <Show when={props.more}>
          <span class="muted small">{props.more} more waiting</span>
        </Show>
      </header>
      <Switch fallback={<PlanChoice id={props.ask.id} onAnswer={props.onAnswer} />}>
        <Match when={props.ask.kind === 'approval' && props.ask}>
          {(approval) => <ApprovalChoice id={props.ask.id} approval={approval()} onAnswer={props.onAnswer} />}
        </Match>
        <Match when={props.ask.kind === 'question' && props.ask}>
          {(ask) => <Questions id={props.ask.id} questions={ask().questions} onAnswer={props.onAnswer} />}
        </Match>
      </Switch>
    </section>
  )
}

function ApprovalChoice(props: Answerable & { id: string; approval: Approval }) {
  const typed = createUnsent<string>(props)
  const [message, , send] = typed
  const answer = (action: ApprovalAction) => () => send({ action, message: message() })
  return (
    <>
      <div class="ask-subject" tabIndex={0}>
        <Terms
          class="of-code small"
          terms={props.approval.details.map(({ label, value }) => [label, visible(value)])}
        />
        <Show when={props.approval.diff}>{(diff) => <DiffView diff={diff()} />}</Show>
      </div>
      <p class="muted small">
        <For each={splitAtCodeSpans(visible(props.approval.reason))}>
          {(piece, at) => (
            <Show when={at() % 2} fallback={piece}>
              <code>{piece}</code>
            </Show>
          )}
        </For>
      </p>
      <div class="row wrap">
        <Button variant="primary" onClick={answer('allow_once')}>
          Allow once
        </Button>
        <Show when={!props.approval.onceOnly}>
          <Button onClick={answer('allow_for_session')}>Allow for this chat</Button>
          <Show when={!props.approval.prefixes}>
            <Button onClick={answer('allow_for_project')}>Always in this project</Button>
          </Show>
        </Show>
        <Refusal label="What to do instead" typed={typed}>
          <Button type="submit" variant="danger">
            Deny
          </Button>
        </Refusal>
      </div>
      <Show when={props.approval.prefixes}>
        {(offered) => <Prefixes offered={offered()} onAnswer={props.onAnswer} />}
      </Show>
    </>
  )
}

function Prefixes(props: Answerable & { offered: string[] }) {
  const [prefixes, setPrefixes] = createStore([...props.offered])
  return (
    <Form onSubmit={() => props.onAnswer({ action: 'allow_for_project', prefixes: [...prefixes] })}>
      <div class="row wrap">
        <Button type="submit">Always in this project</Button>
        <Index each={prefixes}>
          {(prefix, at) => (
            <input
              class="ask-prefix mono"
              aria-label="Commands to always allow"
              title="A * at the end stands for any further words"
              spellcheck={false}
              autocapitalize="off"
              value={prefix()}
              onInput={(event) => setPrefixes(at, event.currentTarget.value)}
            />
          )}
        </Index>
      </div>
    </Form>
  )
}

function PlanChoice(props: Answerable & { id: string }) {
  const typed = createUnsent<string>(props)
  const [, , send] = typed
  return (
    <div class="row wrap">
      <Button variant="primary" onClick={() => send({ action: 'allow_once' })}>
        Approve plan
      </Button>
      <Refusal label="What to change" typed={typed}>
        <Button type="submit">Keep planning</Button>
      </Refusal>
    </div>
  )
}

/** A form, so that Enter in the words for the agent refuses with them. */
function Refusal(props: ParentProps<{ label: string; typed: Unsent<string> }>) {
  const [text, setText, send] = props.typed
  return (
    <Form class="ask-refusal" onSubmit={() => send({ action: 'deny_once', message: text() })}>
      <div class="row">
        <input
          class="grow"
          aria-label={props.label}
          placeholder={props.label}
          value={text() ?? ''}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        {props.children}
      </div>
    </Form>
  )
}

interface Given {
  chosen: string[]
  other: string
}

function Questions(props: Answerable & { id: string; questions: Question[] }) {
  const [kept, keep, send] = createUnsent<Given[]>(props)
  const givenAt = (at: number): Given => kept()?.[at] ?? { chosen: [], other: '' }
  const given = () => props.questions.map((_, at) => givenAt(at))
  const give = (at: number, change: Partial<Given>) => keep(given().with(at, { ...givenAt(at), ...change }))
  const answers = () =>
    given().map(({ chosen, other }) => [...chosen, other.trim()].filter(Boolean).join(', '))
  const group = crypto.randomUUID()
  return (
    <Form onSubmit={() => send({ answers: answers() })}>
      <For each={props.questions}>
        {({ question, options, multiSelect }, at) => (
          <fieldset>
            <legend>{question}</legend>
            <For each={options}>
              {({ label, description }) => (
                <label>
                  <input
                    type={multiSelect ? 'checkbox' : 'radio'}
                    name={`${group}-${at()}`}
                    checked={givenAt(at()).chosen.includes(label)}
                    onChange={({ currentTarget: { checked } }) =>
                      give(at(), {
                        chosen: [
                          ...(multiSelect ? givenAt(at()).chosen.filter((other) => other !== label) : []),
                          ...(checked ? [label] : []),
                        ],
                      })
                    }
                  />
                  <span>
                    {label} <span class="muted">{description}</span>
                  </span>
                </label>
              )}
            </For>
            <input
              aria-label="Your own answer"
              placeholder="Your own answer"
              value={givenAt(at()).other}
              onInput={(event) => give(at(), { other: event.currentTarget.value })}
            />
          </fieldset>
        )}
      </For>
      <div class="row">
        <Button
          type="submit"
          variant="primary"
          disabled={answers().some((answer, at) => !answer && !props.questions[at]?.multiSelect)}
        >
          Answer
        </Button>
      </div>
    </Form>
  )
}
