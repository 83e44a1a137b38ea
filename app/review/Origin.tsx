import { Show } from 'solid-js'
import type { FileOrigin } from '#core/protocol/review-calls'
import { useServices } from '../services'
import { fromNow } from '../ui/time'

function inWords(origin: FileOrigin): string {
  if (origin === 'uncommitted') return 'Not committed yet'
  return `Commit ${origin.commit} by ${origin.author}, ${fromNow(origin.time)}: ${origin.subject}`
}

/** Who changed a proposal's file, as far as git knows. The proposal stands without it, as when offline. */
export function Origin(props: { projectId: string; path: string }) {
  const { link, projects } = useServices()
  const origin = link.query('review.origin', () => projects.exchanged() && { ...props })
  return (
    <Show when={projects.exchanged() && !origin.loading() && origin.value()}>
      {(known) => <p class="muted small">{inWords(known())}</p>}
    </Show>
  )
}
