import { useNavigate } from '@solidjs/router'
import { createMemo, createSignal, Show } from 'solid-js'
import { folderOf, foldersAbove, nameOf } from '#core/map/topology/paths'
import { ChoiceList, createChoiceCursor, type Choice } from '../ui/ChoiceList'
import { onShortcut } from '../ui/shortcuts'
import { addressOf } from './view'

const mostChoices = 12

export function PathLookup(props: {
  files: readonly string[]
  resolve: (typed: string) => string
  nodeId?: string
}) {
  const navigate = useNavigate()
  const [typed, setTyped] = createSignal('')
  const [focused, setFocused] = createSignal(false)
  let input!: HTMLInputElement
  onShortcut({ key: '/' }, 'Look up a path', () => input.focus())

  const paths = createMemo(() => {
    if (!focused()) return []
    const folders = new Set(
      [...new Set(props.files.map(folderOf))].flatMap((folder) => foldersAbove(`${folder}*`)),
    )
    return [...folders, ...props.files].map((path) => ({ path, lower: path.toLowerCase() }))
  })

  const choices = createMemo((): Choice[] => {
    if (typed().trim() === '' || !focused()) return []
    const wanted = props.resolve(typed())
    const lower = wanted.toLowerCase()
    const parts = lower.split(/\s+/)
    const matches = paths().filter(
      (entry) => entry.path !== '' && parts.every((part) => entry.lower.includes(part)),
    )
    const distance = (entry: (typeof matches)[number]) =>
      entry.path.length + (nameOf(entry.lower).startsWith(nameOf(lower)) ? 0 : 1000)
    const found = matches
      .map((entry) => ({ path: entry.path, distance: distance(entry) }))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, mostChoices)
    const go = (path: string) => () => navigate(addressOf(path, props.nodeId))
    const listed = found.map(({ path }) => ({
      label: nameOf(path),
      detail: folderOf(path),
      choose: go(path),
    }))
    const exists = found.some(({ path }) => path === wanted || path === `${wanted}/`)
    return exists
      ? listed
      : [...listed, { label: wanted || '/', detail: 'Look up as typed', choose: go(wanted) }]
  })

  const cursor = createChoiceCursor(choices, (choice) => {
    choice.choose()
    setTyped('')
  })

  return (
    <div class="path-lookup">
      <input
        ref={input}
        role="combobox"
        aria-label="Look up a path"
        aria-keyshortcuts="/"
        aria-expanded={choices().length > 0}
        aria-controls={cursor.listId}
        aria-activedescendant={cursor.activeId()}
        placeholder="What governs this file? Type a path"
        autocomplete="off"
        spellcheck={false}
        value={typed()}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onKeyDown={(event) => (event.key === 'Escape' ? input.blur() : cursor.press(event))}
      />
      <Show when={choices().length > 0}>
        <ChoiceList label="Paths" cursor={cursor} />
      </Show>
    </div>
  )
}
