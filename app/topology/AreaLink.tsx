import File from 'virtual:icons/file'
import Folder from 'virtual:icons/folder'
import { createMemo, For, Show, type JSX } from 'solid-js'
import { Dynamic } from 'solid-js/web'
import { isFolder, sizeOf, type Area } from '#core/map/topology/areas'
import type { Governor } from '#core/map/topology/coverage'
import { counted, figure, share } from '#core/text/numbers'
import { typeTones } from '../map/node-words'
import { Badge } from '../ui/Badge'
import { addressOf, useView } from './view'

interface AreaLinkProps {
  area: Area
  /** The folder that its name counts from. */
  folder: string
  selected: string
  shape: 'box' | 'row'
  style?: JSX.CSSProperties
  faded?: boolean
  onPointed?: (pointed: boolean) => void
  children?: JSX.Element
}

/** A file or folder with its size, how much of it is covered, and by which nodes. */
export function AreaLink(props: AreaLinkProps) {
  const { coverage, nodeId } = useView()
  const covered = () => coverage().covered(props.area)
  const governors = createMemo(() => {
    const active = coverage()
      .governors(props.area)
      .filter(({ node }) => node.active)
    // Of two nodes that cover as many files, the one with the longer glob is more particular to this area.
    const isPicked = ({ node }: Governor) => Number(node.id === nodeId())
    return active.sort(
      (a, b) => isPicked(b) - isPicked(a) || b.files - a.files || b.globs[0]!.length - a.globs[0]!.length,
    )
  })
  const badges = () => (props.shape === 'box' ? 1 : 2)
  const coverageText = () =>
    covered() === 0
      ? 'No node covers it'
      : `${share(covered(), sizeOf(props.area))} covered, by ${governors()
          .slice(0, 10)
          .map(({ node }) => node.name)
          .join(', ')}`

  return (
    <a
      class={`area area-${props.shape}`}
      classList={{
        uncovered: covered() === 0,
        faded: props.faded || (nodeId() !== undefined && governors()[0]?.node.id !== nodeId()),
      }}
      style={props.style}
      href={addressOf(props.area.path, nodeId())}
      title={`${props.area.path}${isFolder(props.area) ? `, ${counted(sizeOf(props.area), 'file')}` : ''}\n${coverageText()}`}
      aria-current={props.area.path === props.selected ? 'true' : undefined}
      data-path={props.area.path}
      onPointerEnter={() => props.onPointed?.(true)}
      onPointerLeave={() => props.onPointed?.(false)}
      onFocus={(event) => event.currentTarget.matches(':focus-visible') && props.onPointed?.(true)}
      onBlur={() => props.onPointed?.(false)}
    >
      <span class="area-name">
        <Dynamic component={isFolder(props.area) ? Folder : File} aria-hidden="true" />
        <span class="truncate">{props.area.path.slice(props.folder.length).replace(/\/$/, '')}</span>
      </span>
      <span class="area-size muted small">
        <Show when={isFolder(props.area)}>
          {figure(sizeOf(props.area))}
          <span classList={{ 'visually-hidden': props.shape === 'box' }}>
            {sizeOf(props.area) === 1 ? ' file' : ' files'}
          </span>
        </Show>
      </span>
      <span class="area-nodes small muted">
        <For each={governors().slice(0, badges())} fallback="No node">
          {({ node }) => <Badge tone={typeTones[node.type]}>{node.name}</Badge>}
        </For>
        <Show when={governors().length > badges()}>+{governors().length - badges()}</Show>
      </span>
      {props.children}
      <Show when={covered() > 0 && (props.shape === 'box' || isFolder(props.area))}>
        <span class="area-covered" style={{ width: `${(100 * covered()) / sizeOf(props.area)}%` }}>
          <span class="visually-hidden">{share(covered(), sizeOf(props.area))} covered</span>
        </span>
      </Show>
    </a>
  )
}
