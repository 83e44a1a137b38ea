import { globProblem } from '#core/map/globs'
import { counted } from '#core/text/numbers'
import { useServices } from '../services'

const pauseMs = 80

/** How many of the project's files a glob matches. Only the bridge knows, so offline it says nothing. */
export function MatchCount(props: { projectId: string; glob: string }) {
  const { link, projects } = useServices()
  const canCount = () =>
    !globProblem(props.glob) && projects.exchanged() && !!projects.byId(props.projectId)?.path
  const matches = link.query(
    'map.matchFiles',
    () => canCount() && { projectId: props.projectId, glob: props.glob },
    pauseMs,
  )

  function note(): string | undefined {
    const found = matches.value()
    if (!found) return matches.problem()
    if (found.count === 0) return 'No file matches this glob yet.'
    const more = found.count > found.examples.length ? ', …' : ''
    return `${counted(found.count, 'file matches', 'files match')}: ${found.examples.join(', ')}${more}`
  }

  return (
    <p class="match-count small" classList={{ warns: matches.value()?.count === 0 }} aria-live="polite">
      {canCount() && note()}
    </p>
  )
}
