import './first-run.css'
import { createEffect, createMemo, createSignal, lazy, on, Show } from 'solid-js'
import type { Project } from '#core/protocol/project-calls'
import { exportFolder } from '#core/map/sharing/folder-name'
import { counted } from '#core/text/numbers'
import { createSharedMap } from '../import/shared-map'
import { TrustButton } from '../projects/ProjectNotice'
import { useServices } from '../services'
import { createMapHeads } from '../map/map-heads'
import { Button } from '../ui/Button'
import { AgentStep } from './AgentStep'
import { Step } from './Step'

const ImportDialog = lazy(() => import('../import/ImportDialog'))

/** From a project that was just added to an agent that answers with its rules. */
export default function FirstRun(props: { project: Project; onChat: () => unknown; onHistory: () => void }) {
  const { link } = useServices()
  const heads = createMapHeads(() => props.project.id)
  const shared = createSharedMap(() => props.project.id)
  const [isImporting, setImporting] = createSignal(false)
  const nodes = () => heads()?.nodesByName().length ?? 0
  const next = createMemo(() => (!props.project.trusted ? 'trust' : nodes() === 0 ? 'import' : 'chat'))
  const look = (step: ReturnType<typeof next>) => (next() === step ? 'primary' : 'plain')

  // Once a step is done, Enter takes the next. Trust is never given by a stray key.
  let steps!: HTMLOListElement
  createEffect(
    on(
      [next, isImporting],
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
          <Step
            title="Bring in its rules"
            state={nodes() > 0 ? 'done' : 'open'}
            actions={
              <Button
                variant={look('import')}
                disabled={!link.online()}
                onClick={() => (shared.isOffered() ? shared.take() : setImporting(true))}
              >
                {shared.isOffered() ? 'Take the shared map' : 'Import rules'}
              </Button>
            }
          >
            <Show
              when={nodes() > 0}
              fallback={
                <Show
                  when={shared.isOffered()}
                  fallback={
                    <>
                      Finds CLAUDE.md, AGENTS.md, Cursor rules, specs and task lists. Or{' '}
                      <a href="/context">write a rule</a> yourself.
                    </>
                  }
                >
                  Your team keeps its map in <code>{exportFolder}/</code>. Take its {shared.size()}, or{' '}
                  <a href="/review">look through them</a> first.
                </Show>
              }
            >
              The <a href="/context">spec map</a> has {counted(nodes(), 'node')}. An agent is given those that
              govern the files it touches.
            </Show>
          </Step>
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
      <Show when={isImporting()}>
        <ImportDialog projectId={props.project.id} onClose={() => setImporting(false)} />
      </Show>
    </section>
  )
}
