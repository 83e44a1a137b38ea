import { createEffect, createSignal, onCleanup } from 'solid-js'
import { globProblem } from '#core/map/globs'
import { messageOf } from '#core/text/message-of'
import { useServices } from '../services'

const pauseMs = 80

/** How many of the project's files a glob matches. Only the bridge knows, so offline it says nothing. */
export function MatchCount(props: { projectId: string; glob: string }) {
  const { link, projects } = useServices()
  const [note, setNote] = createSignal<{ text: string; warns?: boolean }>()

  async function count(projectId: string, glob: string) {
    try {
      const { count: files, examples } = await link.call('map.matchFiles', { projectId, glob })
      if (files === 0) return { text: 'No file matches this glob yet.', warns: true }
      const more = files > examples.length ? ', …' : ''
      return {
        text: `${files.toLocaleString()} ${files === 1 ? 'file matches' : 'files match'}: ${examples.join(', ')}${more}`,
      }
    } catch (error) {
      return { text: messageOf(error) }
    }
  }

  createEffect(() => {
    const { projectId, glob } = props
    if (globProblem(glob) || !projects.exchanged() || !projects.byId(projectId)?.path) return setNote()
    let current = true
    const timer = setTimeout(
      () => void count(projectId, glob).then((found) => current && setNote(found)),
      pauseMs,
    )
    onCleanup(() => {
      current = false
      clearTimeout(timer)
    })
  })

  return (
    <p class="match-count small" classList={{ warns: note()?.warns }} aria-live="polite">
      {note()?.text}
    </p>
  )
}
