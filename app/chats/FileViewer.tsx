import './FileViewer.css'
import { createEffect, createMemo, For, Match, onCleanup, Show, Switch } from 'solid-js'
import { addressOfPlace, type FilePlace } from '#core/chat/file-places'
import { governingAny } from '#core/rules/governing'
import { createMapHeads } from '../map/map-heads'
import { typeTones } from '../map/node-words'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { showCode } from '../ui/code-view'
import { Dialog } from '../ui/Dialog'
import { toastError } from '../ui/toast'
import type { OpenChat } from './open-chat'
import { OpenInNeovim } from './OpenInNeovim'

/** A file that the chat names, as it is now, under the nodes that govern it. */
export default function FileViewer(props: { chat: OpenChat; place: FilePlace; onClose: () => void }) {
  const { link } = useServices()
  const answer = props.chat.query('chat.file', () => ({ path: props.place.path }))
  const having = <Key extends string>(key: Key) => {
    const found = answer.value()
    return found && key in found ? (found as Extract<typeof found, Record<Key, unknown>>) : undefined
  }
  const file = () => having('text')

  return (
    <Dialog
      title={`${file()?.fromRoot ?? props.place.path}${props.place.line ? `:${props.place.line}` : ''}`}
      shape="wide"
      actions={
        <Show when={file()}>
          {(found) => (
            <OpenInNeovim chat={props.chat} place={{ path: found().path, line: props.place.line }} />
          )}
        </Show>
      }
      onClose={props.onClose}
    >
      <Switch
        fallback={<p class="muted">{link.online() ? 'Reading…' : 'Files show while the bridge runs.'}</p>}
      >
        <Match when={file()} keyed>
          {({ fromRoot, text }) => (
            <>
              <Show when={props.chat.state()?.projectId}>
                {(projectId) => <Governors projectId={projectId()} path={fromRoot} />}
              </Show>
              <Code path={fromRoot} text={text} line={props.place.line} />
            </>
          )}
        </Match>
        <Match when={having('choices')}>
          <p>Several files have this name.</p>
          <For each={having('choices')?.choices}>
            {(path) => (
              <a replace class="mono" href={addressOfPlace({ ...props.place, path })}>
                {path}
              </a>
            )}
          </For>
        </Match>
        <Match when={answer.problem()}>{(problem) => <p role="alert">{problem()}</p>}</Match>
      </Switch>
    </Dialog>
  )
}

function Governors(props: { projectId: string; path: string }) {
  const { projects } = useServices()
  const heads = createMapHeads(() => props.projectId)
  const nodes = createMemo(() => heads() && governingAny(heads()!, [props.path]).map(({ node }) => node))
  return (
    <ul class="file-rules" aria-label="Governed by">
      <For each={nodes()} fallback={nodes() && <li class="muted">No rule governs this file.</li>}>
        {(node) => (
          <li class="row">
            <Badge tone={typeTones[node.type]}>{node.type}</Badge>
            <a class="truncate" href={projects.pathTo('/context', props.projectId, node.id)}>
              {node.name}
            </a>
            <span class="grow truncate muted">{node.summary}</span>
          </li>
        )}
      </For>
    </ul>
  )
}

function Code(props: { path: string; text: string; line?: number }) {
  let host!: HTMLDivElement
  createEffect(() => {
    const shown = showCode(host, props.path, props.text, props.line)
    shown.then((view) => view.contentDOM.focus({ preventScroll: true }), toastError)
    onCleanup(
      () =>
        void shown.then(
          (view) => view.destroy(),
          () => {},
        ),
    )
  })
  return <div ref={host} class="file-code" />
}
