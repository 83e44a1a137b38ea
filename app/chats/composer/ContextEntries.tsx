import '../commands/commands.css'
import Paperclip from 'virtual:icons/paperclip'
import X from 'virtual:icons/x'
import { createMemo, createResource, createSignal, For, Show } from 'solid-js'
import { IconButton } from '../../ui/Button'
import { ChoiceList, createChoiceCursor } from '../../ui/ChoiceList'
import { Dialog } from '../../ui/Dialog'
import { toastError } from '../../ui/toast'
import '../../ui/Picker.css'
import type { OpenChat } from '../open-chat'

export function ContextChips(props: { chat: OpenChat }) {
  return (
    <Show when={props.chat.state()?.contextEntries?.length}>
      <ul class="context-chips" aria-label="Context">
        <For each={props.chat.state()?.contextEntries}>
          {(label) => (
            <li class="chip small" title={label}>
              <span class="truncate">{label}</span>
              <IconButton
                label={`Remove ${label} from the context`}
                icon={X}
                onClick={() => props.chat.call('chat.command', { name: 'clear', argument: label })}
              />
            </li>
          )}
        </For>
      </ul>
    </Show>
  )
}

export function AddContext(props: { chat: OpenChat }) {
  const [isOpen, setOpen] = createSignal(false)
  return (
    <>
      <IconButton
        label="Add a file to the context"
        icon={Paperclip}
        disabled={!props.chat.isLive()}
        onClick={() => setOpen(true)}
      />
      <Show when={isOpen()}>
        <FilePicker chat={props.chat} onClose={() => setOpen(false)} />
      </Show>
    </>
  )
}

/** The bridge does the matching: a project may have too many files to send. */
function FilePicker(props: { chat: OpenChat; onClose: () => void }) {
  const [typed, setTyped] = createSignal('')
  const parts = () => /^(.*?)(:L?[\dL-]*)?$/i.exec(typed().trim()) ?? []
  const [found] = createResource(
    () => `/context ${parts()[1] ?? ''}`,
    (line) => props.chat.call('chat.complete', { typed: line }).catch(() => []),
    { initialValue: [] },
  )
  function add(argument: string): void {
    props.chat.call('chat.command', { name: 'context', argument }).catch(toastError)
    props.onClose()
  }
  const choices = createMemo(() => {
    const [, path = '', lines = ''] = parts()
    // A stale list must not take the Enter meant for what was typed since.
    const paths = found.latest
      .map(({ insert }) => insert)
      .filter((each) => each.toLowerCase().includes(path.toLowerCase()))
    return (paths.length > 0 || path === '' ? paths : [path]).map((each) => ({
      label: each + lines,
      choose: () => add(each + lines),
    }))
  })
  const cursor = createChoiceCursor(choices, ({ choose }) => choose())

  return (
    <Dialog title="Add a file to the context" shape="picker" onClose={props.onClose}>
      <div>
        <input
          class="picker-input"
          role="combobox"
          aria-label="File"
          aria-expanded="true"
          aria-controls={cursor.listId}
          aria-activedescendant={cursor.activeId()}
          placeholder="A file, or some of its lines: src/app.ts:L10-L20"
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => cursor.press(event)}
        />
        <ChoiceList label="Files" cursor={cursor} />
      </div>
    </Dialog>
  )
}
