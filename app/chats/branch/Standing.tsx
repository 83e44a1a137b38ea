import { A } from '@solidjs/router'
import { For, Show } from 'solid-js'
import { checkWords, conflictWords, distanceOf, stepsFor, verdictOf } from '#core/worktrees/steps'
import type { WorktreeReview } from '#core/protocol/worktree-calls'
import { visible } from '#core/text/visible'
import { Badge } from '../../ui/Badge'
import { Button } from '../../ui/Button'
import type { Branch } from './branch'

const mostListed = 30
const tones = {
  passed: 'success',
  failed: 'danger',
  stopped: 'warning',
  unaccepted: 'warning',
  due: 'neutral',
} as const

/** What speaks for or against merging, and the buttons that take the next step. */
export function Standing(props: {
  branch: Branch
  review: WorktreeReview
  onChoose: (path: string) => void
}) {
  const { branch } = props
  const place = (path: string, line?: number) => (
    <button type="button" class="branch-place mono small" onClick={() => props.onChoose(path)}>
      {visible(path)}
      {line ? `:${line}` : ''}
    </button>
  )
  return (
    <aside class="branch-standing" aria-label="Standing">
      <section>
        <h3>Branch</h3>
        <p>{distanceOf(props.review)}</p>
        <Show when={branch.standing()} fallback={<p class="muted">Checking…</p>}>
          {(standing) => (
            <>
              <p classList={{ fault: standing().conflicts.length > 0 }}>
                {conflictWords(props.review, standing())}
              </p>
              <For each={standing().conflicts.slice(0, mostListed)}>{(path) => place(path)}</For>
            </>
          )}
        </Show>
      </section>
      <Show when={branch.standing()}>
        {(standing) => (
          <>
            <section aria-label="Next steps">
              <For each={stepsFor(props.review, standing(), branch.comments().length)}>
                {({ label, command, argument }) => (
                  <Button disabled={branch.chat.isResponding()} onClick={() => branch.run(command, argument)}>
                    {visible(label)}
                  </Button>
                )}
              </For>
            </section>
            <Show when={standing().checks.length > 0}>
              <section aria-label="Checks">
                <h3>Checks</h3>
                <For each={standing().checks}>
                  {({ command, ruleName, outcome, output }) => (
                    <div title={ruleName}>
                      <code>{visible(command)}</code>{' '}
                      <Badge tone={tones[outcome]}>{checkWords[outcome]}</Badge>
                      <Show when={output}>
                        <pre tabIndex={0}>{visible(output)}</pre>
                      </Show>
                    </div>
                  )}
                </For>
              </section>
            </Show>
            <section aria-label="Rules">
              <h3>Rules</h3>
              <p classList={{ fault: standing().violations.length > 0 }}>{verdictOf(standing())}</p>
              <For each={standing().violations.slice(0, mostListed)}>
                {({ rule, path, line, message }) => (
                  <div>
                    {place(path, line)}
                    <p class="small">
                      {rule}: {message}
                    </p>
                  </div>
                )}
              </For>
            </section>
            <Show when={standing().ticket}>
              {(ticket) => (
                <section aria-label="Ticket">
                  <h3>Ticket</h3>
                  <A href={`/tickets/${ticket().id}`}>{ticket().name}</A>
                  <For each={ticket().criteria}>
                    {({ text, done }) => (
                      <p class="plain-text">
                        <span role="img" aria-label={done ? 'Met' : 'Open'}>
                          {done ? '☑' : '☐'}
                        </span>{' '}
                        {text}
                      </p>
                    )}
                  </For>
                </section>
              )}
            </Show>
          </>
        )}
      </Show>
    </aside>
  )
}
