import './copilot.css'
import Sparkles from 'virtual:icons/sparkles'
import { createSignal, onCleanup, onMount, Show } from 'solid-js'
import { mergeRecord } from '#core/map/merge'
import type { MapNode } from '#core/map/records'
import type { Suggestion } from '#core/map/node-draft'
import { createProblem } from '../ui/problem'
import { ProjectNotice } from '../projects/ProjectNotice'
import { useServices } from '../services'
import { Banner, ProblemBanner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { DiffView } from '../ui/DiffView'
import { createClock } from '../ui/time'

interface CopilotProps {
  projectId: string
  /** As it is typed. */
  node: MapNode
  /** Asks at once for the node to be brought up to date with what its code has been through. */
  catchUp?: boolean
  onAccept: (fields: Partial<MapNode>) => void
}

export function CopilotButton(props: { open: boolean; onToggle: (open: boolean) => void }) {
  return (
    <Button
      variant="quiet"
      icon={Sparkles}
      title="VC Copilot: ask your agent to improve this draft"
      aria-pressed={props.open}
      onClick={() => props.onToggle(!props.open)}
    >
      VC
    </Button>
  )
}

/** Asks the person's agent about a draft. What they accept goes into the draft, and is theirs to save. */
export function Copilot(props: CopilotProps) {
  const { link, projects } = useServices()
  const [asking, setAsking] = createSignal<{ node: MapNode }>()
  const [answer, setAnswer] = createSignal<Suggestion & { node: MapNode }>()
  const [problem, setProblem] = createProblem()
  let input!: HTMLInputElement

  async function suggest(): Promise<void> {
    const { node, projectId, catchUp } = props
    const instruction = input.value
    if (asking()) return
    setAnswer()
    if (`${node.name}${node.content}${instruction}`.trim() === '')
      return setProblem('Write a name, some content or an instruction first.')
    setProblem()
    const asked = setAsking({ node })
    try {
      const suggestion = await link.call('copilot.suggest', { projectId, node, instruction, catchUp })
      if (asking() === asked) setAnswer(suggestion && { ...suggestion, node })
    } catch (error) {
      if (asking() === asked) setProblem(error)
    }
    if (asking() === asked) setAsking()
  }

  function cancel(): void {
    // If the link is down, the bridge has stopped it already.
    if (asking()) link.call('copilot.cancel', {}).catch(() => {})
    setAsking()
  }

  function close(): void {
    setAnswer()
    input.focus()
  }

  /** Whatever was typed while the agent worked is merged, and a clash keeps both versions. */
  function accept({ node, content }: Suggestion & { node: MapNode }): void {
    const merged = mergeRecord(node, { ...node, content }, props.node) as MapNode
    props.onAccept({ content: merged.content, conflicts: merged.conflicts })
    close()
  }

  onMount(() => {
    input.focus()
    if (!props.catchUp) return
    input.value =
      'Update this to match the changes to its code. Change only what they have made untrue or incomplete.'
    if (link.online()) void suggest()
  })
  onCleanup(cancel)

  return (
    <section class="copilot" aria-label="VC Copilot">
      <form
        class="row wrap"
        onSubmit={(event) => {
          event.preventDefault()
          void suggest()
        }}
      >
        <input ref={input} class="grow" aria-label="Instruction" placeholder="What to change (optional)" />
        <Button type="submit" disabled={!link.online() || asking() !== undefined}>
          Suggest changes
        </Button>
      </form>
      <Show
        when={link.online()}
        fallback={
          <Banner tone="warning" inset>
            <p>
              VC Copilot runs on your agent CLI, so it needs the bridge. Start it with <code>vibeward</code>.
              Your draft is kept.
            </p>
          </Banner>
        }
      >
        <Show when={projects.byId(props.projectId)}>
          {(project) => <ProjectNotice project={project()} />}
        </Show>
      </Show>
      <Show when={asking()}>
        <Working onCancel={cancel} />
      </Show>
      <ProblemBanner text={problem()} />
      <Show when={answer()} keyed>
        {(suggestion) => (
          <>
            <p role="status">
              {[!suggestion.diff && 'No changes are suggested.', suggestion.why].filter(Boolean).join(' ')}
            </p>
            <Show when={suggestion.diff}>
              <div class="copilot-diff" role="region" aria-label="Suggested changes" tabIndex={0}>
                <DiffView diff={suggestion.diff} />
              </div>
              <div class="row end">
                <Button onClick={close}>Dismiss</Button>
                <Button variant="primary" onClick={() => accept(suggestion)}>
                  Accept
                </Button>
              </div>
            </Show>
          </>
        )}
      </Show>
    </section>
  )
}

function Working(props: { onCancel: () => void }) {
  const began = Date.now()
  const now = createClock()
  const seconds = () => Math.round((now() - began) / 1000)
  return (
    <div class="row">
      <progress aria-label="Waiting for the agent" />
      <span class="grow truncate muted">Reading your draft… {seconds() > 0 && `${seconds()} s`}</span>
      <Button onClick={() => props.onCancel()}>Cancel</Button>
    </div>
  )
}
