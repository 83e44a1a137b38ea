import { useNavigate } from '@solidjs/router'
import List from 'virtual:icons/list'
import Network from 'virtual:icons/network'
import { createEffect, createMemo, createSignal, For, on, Show } from 'solid-js'
import { isFolder } from '#core/map/topology/areas'
import { foldersAbove, nameOf } from '#core/map/topology/paths'
import { counted } from '#core/text/numbers'
import { useServices } from '../services'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { explainKeys, onShortcut } from '../ui/shortcuts'
import { AreaList } from './AreaList'
import { Diagram } from './Diagram'
import { addressOf, useView } from './view'

const listKey = 'vibeward.topologyAsList'

/** One folder's areas, drawn or listed: the folder at `path`, or the one around the file there. */
export function Explorer(props: { path: string }) {
  const { projects } = useServices()
  const { areas, heads, coverage, nodeId } = useView()
  const navigate = useNavigate()
  const [asList, setAsList] = createSignal(localStorage.getItem(listKey) === 'true')
  createEffect(() => localStorage.setItem(listKey, String(asList())))

  const folderPath = createMemo(() =>
    isFolder(props) && areas().at(props.path) ? props.path : areas().around(props.path).path,
  )
  const folder = createMemo(() => areas().at(folderPath()) ?? areas().around(folderPath()))
  const children = createMemo(() => areas().within(folder()))
  const links = createMemo(() => areas().linksAmong(children()))
  const picked = createMemo(() => {
    const node = heads().get('node', nodeId() ?? '')
    const all = node && coverage().governors(areas().at('')!)
    return node && { node, files: all?.find((governor) => governor.node.id === node.id)?.files ?? 0 }
  })

  onShortcut({ key: 'Backspace' }, 'Up one folder', () =>
    navigate(addressOf(areas().around(folderPath()).path, nodeId())),
  )
  explainKeys('In the graph', {
    'Move between areas': ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown'],
    'Open one': ['Enter'],
  })

  // Opening a folder removes the focused link. The focus goes to the folder that was left, or else to the first area.
  let section!: HTMLElement
  createEffect(
    on(folderPath, (_, before) => {
      if (before === undefined) return
      requestAnimationFrame(() => {
        if (document.activeElement !== document.body) return
        const all = [...section.querySelectorAll<HTMLElement>('[data-path]')]
        ;(all.find(({ dataset }) => dataset.path === before) ?? all[0])?.focus()
      })
    }),
  )

  return (
    <section ref={section} class="explorer" aria-label="Code graph">
      <div class="explorer-bar row">
        <nav class="grow" aria-label="Folders">
          <For each={[...foldersAbove(folderPath()).reverse(), folderPath()]}>
            {(path) => (
              <a
                href={addressOf(path, nodeId())}
                aria-current={path === folderPath() ? 'location' : undefined}
              >
                {path === '' ? projects.current()?.name : nameOf(path).slice(0, -1)}
              </a>
            )}
          </For>
        </nav>
        <Button variant="quiet" icon={Network} aria-pressed={!asList()} onClick={() => setAsList(false)}>
          Graph
        </Button>
        <Button variant="quiet" icon={List} aria-pressed={asList()} onClick={() => setAsList(true)}>
          List
        </Button>
      </div>
      <Show when={picked()}>
        {(shown) => (
          <Banner tone="accent">
            <p>
              <a href={`/context/${shown().node.id}`}>{shown().node.name}</a> is mapped to{' '}
              {counted(shown().files, 'file')}.
            </p>
            <Button onClick={() => navigate(addressOf(props.path))}>Show all</Button>
          </Banner>
        )}
      </Show>
      <Show when={folderPath() + '/'} keyed>
        <Show
          when={asList()}
          fallback={
            <Diagram
              folder={folderPath()}
              areas={children()}
              links={links()}
              selected={props.path}
              onShowList={() => setAsList(true)}
            />
          }
        >
          <AreaList folder={folderPath()} areas={children()} links={links()} selected={props.path} />
        </Show>
      </Show>
    </section>
  )
}
