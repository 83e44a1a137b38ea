import '../commands/commands.css'
import Paperclip from 'virtual:icons/paperclip'
import X from 'virtual:icons/x'
import { createMemo, createSignal, For, Show } from 'solid-js'
import { IconButton } from '../../ui/Button'
import { createDialogSlot } from '../../ui/dialog-slot'
import { Picker } from '../../ui/Picker'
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
                onClick={() => props.chat.command('clear', label)}
              />
            </li>
          )}
        </For>
      </ul>
    </Show>
  )
}

export function AddContext(props: { chat: OpenChat }) {
  const show = createDialogSlot()
  return (
    <IconButton
      label="Add a file to the context"
      icon={Paperclip}
      disabled={!props.chat.isLive()}
      onClick={() => show((close) => <FilePicker chat={props.chat} onClose={close} />)}
    />
  )
}

/** The bridge does the matching: a project may have too many files to send. */
function FilePicker(props: { chat: OpenChat; onClose: () => void }) {
  const [typed, setTyped] = createSignal('')
  const parts = () => /^(.*?)(:L?[\dL-]*)?$/i.exec(typed().trim()) ?? []
  const found = props.chat.query('chat.complete', () => ({ typed: `/context ${parts()[1] ?? ''}` }))
  const choices = createMemo(() => {
    const [, path = '', lines = ''] = parts()
    // A stale list must not take the Enter meant for what was typed since.
    const paths = (found.value() ?? [])
      .map(({ insert }) => insert)
      .filter((each) => each.toLowerCase().includes(path.toLowerCase()))
    return (paths.length > 0 || path === '' ? paths : [path]).map((each) => ({
      label: each + lines,
      choose: () => props.chat.command('context', each + lines),
    }))
  })
  return (
    <Picker
      label="File"
      placeholder="A file, or some of its lines: src/app.ts:L10-L20"
      choices={choices()}
      onInput={setTyped}
      onClose={props.onClose}
    />
  )
}
