import './WorktreeJobs.css'
import X from 'virtual:icons/x'
import { createEffect, on, Show, type JSX } from 'solid-js'
import { jobWords } from '#core/worktrees/words'
import type { JobKind, ShownJob, WorktreeJobs as Jobs } from '#core/protocol/worktree-jobs'
import { visible } from '#core/text/visible'
import { Banner } from '../../ui/Banner'
import { Button, IconButton } from '../../ui/Button'
import { Disclosure } from '../../ui/Disclosure'
import type { CommandRunner } from '../command-runner'

/** The set-up and the running of the chat's worktree. */
export function WorktreeJobs(props: { jobs: Jobs | undefined; runner: CommandRunner }) {
  return (
    <>
      <Show when={props.jobs?.offer}>
        {(offer) => {
          const answer = (accept: boolean) =>
            props.runner.run('worktree-offer', JSON.stringify({ ...offer(), accept }))
          return (
            <Banner tone="info" inset>
              <p>
                Set this project's worktrees up with{' '}
                <code class="plain-text">{visible(offer().command)}</code>?{' '}
                <span class="muted">From {offer().source}.</span>
              </p>
              <Button variant="quiet" onClick={() => answer(false)}>
                No
              </Button>
              <Button onClick={() => answer(true)}>Use it</Button>
            </Banner>
          )
        }}
      </Show>
      <Show when={props.jobs?.setup}>{(job) => <Job kind="setup" job={job()} runner={props.runner} />}</Show>
      <Show when={props.jobs?.run}>
        {(job) => (
          <Job kind="run" job={job()} runner={props.runner}>
            <Show when={job().state === 'running' && job().address}>
              <a class="truncate" href={job().address} target="_blank" rel="noreferrer">
                {job().address}
              </a>
            </Show>
          </Job>
        )}
      </Show>
    </>
  )
}

function Job(props: { kind: JobKind; job: ShownJob; runner: CommandRunner; children?: JSX.Element }) {
  const run = (argument?: string) => props.runner.run(`worktree-${props.kind}`, argument)
  const isRunning = () => props.job.state === 'running'
  const name = props.kind === 'setup' ? 'set-up' : 'run'
  const actions = (
    <span class="row">
      {props.children}
      <Show when={!isRunning() && (props.job.state !== 'done' || props.kind === 'run')}>
        <Button onClick={() => run()}>{props.job.state === 'waiting' ? 'Set it up' : 'Try again'}</Button>
      </Show>
      <IconButton
        label={`${isRunning() ? 'End' : 'Dismiss'} the ${name}`}
        icon={X}
        onClick={() => run('stop')}
      />
    </span>
  )
  return (
    <section class="worktree-job" data-state={props.job.state} aria-label={`Worktree ${name}`}>
      <Show when={props.job.state === 'failed' ? 'open' : 'closed'} keyed>
        {(look) => (
          <Disclosure
            startsOpen={look === 'open'}
            action={actions}
            summary={
              <>
                <strong>{jobWords[props.kind][props.job.state]}</strong>
                <span class="grow truncate muted mono small">
                  {visible(props.job.output.trimEnd().split('\n').at(-1) ?? '')}
                </span>
              </>
            }
          >
            <Output text={props.job.output} />
            <Button variant="quiet" onClick={() => run('log')}>
              All output
            </Button>
          </Disclosure>
        )}
      </Show>
    </section>
  )
}

/** Follows its end, unless the person has scrolled up. */
function Output(props: { text: string }) {
  let box!: HTMLPreElement
  let follows = true
  createEffect(
    on(
      () => props.text,
      () => requestAnimationFrame(() => follows && box.scrollTo(0, box.scrollHeight)),
    ),
  )
  return (
    <pre
      ref={box}
      tabIndex={0}
      onScroll={() => (follows = box.scrollHeight - box.scrollTop < box.clientHeight + 20)}
    >
      {visible(props.text.trimEnd())}
    </pre>
  )
}
