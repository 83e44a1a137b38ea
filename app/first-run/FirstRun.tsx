import './first-run.css'
import { createEffect, createMemo, on, Show } from 'solid-js'
import type { Project } from '#core/protocol/project-calls'
import { TrustButton } from '../projects/ProjectNotice'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { AgentStep } from './AgentStep'
import { createRulesProgress, RulesStep } from './RulesStep'
import { Step } from './Step'

/** From a project that was just added to an agent that answers with its rules. */
export default function FirstRun(props: { project: Project; onChat: () => unknown; onHistory: () => void }) {
  const { link } = useServices()
  const progress = createRulesProgress(() => props.project.id)
  const next = createMemo(() => (props.project.trusted ? (progress.next() ?? 'chat') : 'trust'))
  const look = (step: ReturnType<typeof next>) => (next() === step ? 'primary' : 'plain')

  // Once a step is done, Enter takes the next. Trust is never given by a stray key.
  let steps!: HTMLOListElement
  createEffect(
    on(
      [next, progress.open],
      ([step, isBusy]) => {
        const isHere = document.activeElement === document.body || steps.contains(document.activeElement)
        if (step !== 'trust' && !isBusy && isHere) steps.querySelector<HTMLElement>('.primary')?.focus()
      },
      { defer: true },
    ),
  )

  return (
    <section class="first-run" aria-label="Get started">
      <div class="stack">
        <h2>Get started in {props.project.name}</h2>
        <p class="muted">Four steps to an agent that follows this project's rules.</p>
        <ol ref={steps}>
          <AgentStep project={props.project} />
          <Step
            title="Trust the folder"
            state={props.project.trusted ? 'done' : 'open'}
            actions={
              <Show when={!props.project.trusted}>
                <TrustButton project={props.project} />
              </Show>
            }
          >
            <Show when={props.project.trusted} fallback="No agent, git command or hook runs in ">
              Agents, git and hooks may run in{' '}
            </Show>
            <code>{props.project.path}</code>
            {props.project.trusted ? '.' : ' until you do.'}
          </Step>
          <RulesStep projectId={props.project.id} progress={progress} look={look} />
          <Step
            title="Ask for something"
            state="open"
            actions={
              <Button variant={look('chat')} disabled={!link.online()} onClick={props.onChat}>
                Start a chat
              </Button>
            }
          >
            Each reply shows what it changed and which rules the agent saw.
          </Step>
        </ol>
        <p class="row wrap muted">
          Used Claude Code or Codex here before?
          <Button disabled={!link.online()} onClick={props.onHistory}>
            Import past conversations
          </Button>
        </p>
      </div>
    </section>
  )
}
