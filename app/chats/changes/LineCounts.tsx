import './ChangedFiles.css'
import { Show } from 'solid-js'

export function LineCounts(props: { of: { added: number; removed: number } | undefined }) {
  return (
    <Show when={props.of}>
      <code class="line-counts">
        <ins>+{props.of?.added}</ins> <del>−{props.of?.removed}</del>
      </code>
    </Show>
  )
}
