import { createEffect, createSignal, on, onCleanup, Show } from 'solid-js'
import type { AgentReadiness } from '#core/protocol/health-calls'
import type { Project } from '#core/protocol/project-calls'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Step } from './Step'

/** Asking a CLI for its login starts it, which someone who only passes through should not pay for. */
const askLoginAfterMs = 1200

export function AgentStep(props: { project: Project }) {
  const { link, projects, report } = useServices()
  const [agent, setAgent] = createSignal<AgentReadiness>()
  const hasFailed = () => agent() !== undefined && agent()?.level !== 'ok'
  const state = () => (!agent() || agent()?.instead ? 'open' : hasFailed() ? 'failed' : 'done')
  let checks = 0

  async function check(withLogin: boolean): Promise<void> {
    const turn = ++checks
    const found = await link.call('health.agent', { projectId: props.project.id, withLogin })
    if (turn === checks) setAgent(found)
  }

  async function use(id: string): Promise<void> {
    await link.call('settings.set', { key: 'adapter', value: id })
    // Or the project's own choice would still hold.
    await link.call('settings.set', { key: 'adapter', projectId: props.project.id })
    await check(true)
  }

  createEffect(
    on([projects.exchanged, () => props.project.trusted], ([isConnected]) => {
      if (!isConnected) return
      check(false).catch(report)
      const later = setTimeout(() => void check(true).catch(report), askLoginAfterMs)
      onCleanup(() => clearTimeout(later))
    }),
  )

  const actions = (
    <Show when={hasFailed()}>
      <Show when={agent()?.instead}>
        {(other) => (
          <Button variant="primary" onClick={() => use(other().id)}>
            Use {other().name}
          </Button>
        )}
      </Show>
      <Button onClick={() => check(true)}>Check again</Button>
    </Show>
  )

  return (
    <Step title="Have an agent" state={state()} actions={actions}>
      <Show when={agent()?.instead}>
        {(other) => <>{other().name} is here, and new chats can use it. </>}
      </Show>
      <Show when={agent()} fallback="Vibeward runs your own coding agent, with its login.">
        {(found) => <>{hasFailed() ? found().text : `${found().subject} ${found().text}.`}</>}
      </Show>
      <Show when={state() === 'failed'}>
        <span class="step-hint muted">
          If it works in a terminal, run <code>vibeward</code> there, in the project: agents get that
          terminal's PATH and keys.
        </span>
      </Show>
    </Step>
  )
}
