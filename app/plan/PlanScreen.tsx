import { Show, untrack, type JSX } from 'solid-js'
import { ShownProject } from '../map/ShownProject'
import { createPlan, type Plan } from './plan'

/** Draws a screen once the plan of the project that it shows has loaded. */
export function PlanScreen(props: { path: string; children: (plan: Plan) => JSX.Element }) {
  return (
    <ShownProject path={props.path}>
      {(id) => {
        const plan = createPlan(id)
        return <Show when={plan.isLoaded()}>{untrack(() => props.children(plan))}</Show>
      }}
    </ShownProject>
  )
}
