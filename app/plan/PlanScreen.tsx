import { Show, untrack, type JSX } from 'solid-js'
import { createShownProject } from '../map/shown-project'
import { createPlan, type Plan } from './plan'

/** Draws a screen once the plan of the project that it shows has loaded. */
export function PlanScreen(props: { path: string; children: (plan: Plan) => JSX.Element }) {
  const projectId = createShownProject(props.path)
  return (
    <Show when={projectId()} keyed>
      {(id) => {
        const plan = createPlan(id)
        return <Show when={plan.isLoaded()}>{untrack(() => props.children(plan))}</Show>
      }}
    </Show>
  )
}
