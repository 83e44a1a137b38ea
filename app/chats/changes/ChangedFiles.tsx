import './ChangedFiles.css'
import {
  createEffect,
  createMemo,
  createResource,
  createSignal,
  For,
  Index,
  on,
  Show,
  type Accessor,
  type JSX,
} from 'solid-js'
import type { ChangedFile, ChatSummary } from '#core/protocol/chat-calls'
import type { FileVerdicts } from '#core/protocol/undo-calls'
import { messageOf } from '#core/text/message-of'
import { counted } from '#core/text/numbers'
import { useServices } from '../../services'
import { Badge } from '../../ui/Badge'
import { DiffView } from '../../ui/DiffView'
import { Disclosure } from '../../ui/Disclosure'
import type { ChatWithRunner } from '../command-runner'
import type { OpenChat } from '../open-chat'
import { OpenInNeovim } from '../OpenInNeovim'
import type { RowContent } from '../rows'
import { LineCounts } from './LineCounts'
import { TurnDiff } from './TurnDiff'
import { VerdictButtons } from './VerdictButtons'

const mostListed = 200

export function ChangedFiles(props: { chat: ChatWithRunner; changes: RowContent & { kind: 'changes' } }) {
  const patch = createMemo(() => props.changes.patch)
  const verdicts = createVerdicts(props.chat, patch)
  const recorded = createMemo(
    () => new Map(props.chat.turn(props.changes.turn)?.changes?.files.map((file) => [file.path, file])),
  )
  const allPaths = () => (recorded().size > 0 ? [...recorded().keys()] : props.changes.files)
  const paths = createMemo(() => allPaths().slice(0, mostListed))
  const count = () => props.changes.files.length + props.changes.more
  const lacksIgnored = () => props.chat.turn(props.changes.turn)?.changes?.snapshot !== undefined
  const canRevert = (path: string) => {
    const file = recorded().get(path)
    return !file?.isNotKept && !(file?.isIgnored && lacksIgnored())
  }
  const partsOf = (path: string) => verdicts().get(path) ?? [null]
  const allParts = createMemo(() => allPaths().filter(canRevert).flatMap(partsOf))

  return (
    <section class="changed-files" aria-label="Modified Files">
      <header class="row">
        <h3 class="grow truncate">{counted(count(), 'changed file')}</h3>
        <Show when={patch()}>
          {(name) => <VerdictButtons chat={props.chat} changes={{ patch: name() }} parts={allParts()} />}
        </Show>
      </header>
      <For each={paths()}>
        {(path) => (
          <Disclosure
            summary={<FileLine path={path} file={recorded().get(path)} />}
            action={
              <div class="file-actions row">
                <Show when={canRevert(path) && patch()}>
                  {(name) => (
                    <VerdictButtons
                      chat={props.chat}
                      changes={{ patch: name(), file: path }}
                      parts={partsOf(path)}
                    />
                  )}
                </Show>
                <OpenInNeovim chat={props.chat} place={{ path, patch: patch() }} />
              </div>
            }
          >
            <FileDiff chatId={props.chat.id} patch={patch()} path={path}>
              {(diff) => (
                <TurnDiff
                  chat={props.chat}
                  patch={patch() ?? ''}
                  file={path}
                  diff={diff}
                  parts={partsOf(path)}
                />
              )}
            </FileDiff>
          </Disclosure>
        )}
      </For>
      <Show when={count() > paths().length}>
        <p class="muted small">and {count() - paths().length} more</p>
      </Show>
    </section>
  )
}

/** What was kept or reverted of a patch, by file, in whichever view. */
function createVerdicts(chat: OpenChat, patch: Accessor<string | undefined>) {
  const { link } = useServices()
  const [files, setFiles] = createSignal<FileVerdicts[]>([])
  link.on('verdicts', (event) => {
    if (event.projectId === chat.state()?.projectId && patch()?.endsWith(event.patch)) setFiles(event.files)
  })
  createEffect(
    on([patch, chat.isLive], ([name, isLive]) => {
      if (name && isLive) chat.call('chat.verdicts', { patch: name }).then(setFiles, () => {})
    }),
  )
  return createMemo(() => new Map(files().map(({ file, parts }) => [file, parts])))
}

/** What all of a chat's turns changed, from its summary: only the diffs need the bridge. */
export function AllChangedFiles(props: { chat: ChatSummary }) {
  const { link } = useServices()
  const files = () => props.chat.changes?.files ?? []
  const unlisted = () => (props.chat.changes?.count ?? 0) - files().length
  return (
    <>
      <Index each={files()}>
        {(file) => (
          <Disclosure summary={<FileLine path={file().path} file={file()} />}>
            <Show
              when={link.online()}
              fallback={<p class="muted small">The diff opens when the bridge is back.</p>}
            >
              <For
                each={file().patches}
                fallback={<FileDiff chatId={props.chat.id} patch={undefined} path={file().path} />}
              >
                {(patch) => <FileDiff chatId={props.chat.id} patch={patch} path={file().path} />}
              </For>
            </Show>
          </Disclosure>
        )}
      </Index>
      <Show when={unlisted() > 0}>
        <p class="muted small">and {unlisted().toLocaleString()} more, listed in the chat</p>
      </Show>
    </>
  )
}

export function FileLine(props: { path: string; file: ChangedFile | undefined; children?: JSX.Element }) {
  return (
    <>
      <code class="grow truncate">
        <Show when={props.file?.from}>{(from) => <span class="muted">{from()} → </span>}</Show>
        {props.path}
      </code>
      {props.children}
      <Show when={props.file?.uncertain}>
        <Badge tone="warning">Maybe another chat's</Badge>
      </Show>
      <Show when={props.file?.isNotKept}>
        <Badge tone="warning">Not kept</Badge>
      </Show>
      <Show when={props.file && props.file.change !== 'modified' && props.file.change}>
        {(change) => <Badge>{change()}</Badge>}
      </Show>
      <LineCounts of={props.file?.lines} />
    </>
  )
}

type DiffShower = (diff: string) => JSX.Element

function FileDiff(props: { chatId: string; patch: string | undefined; path: string; children?: DiffShower }) {
  const { link } = useServices()
  const [diff] = createResource(async () => {
    if (!props.patch) throw new Error('There is no diff: git does not follow this file.')
    return link.call('chat.diff', { id: props.chatId, patch: props.patch, file: props.path })
  })
  return (
    <Show
      when={diff.state === 'ready'}
      fallback={<p class="muted small">{diff.error ? messageOf(diff.error) : ''}</p>}
    >
      {props.children ? props.children(diff() ?? '') : <DiffView diff={diff() ?? ''} />}
    </Show>
  )
}
