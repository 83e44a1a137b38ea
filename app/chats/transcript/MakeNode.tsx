import './MakeNode.css'
import { useNavigate } from '@solidjs/router'
import Layers from 'virtual:icons/layers'
import { createSignal, onCleanup, Show } from 'solid-js'
import { createClippingSheet } from '../../context/open-node-sheet'
import { useServices } from '../../services'
import { Button } from '../../ui/Button'
import { toast } from '../../ui/toast'

interface MakeNodeProps {
  chatId: string
  /** Holds the rows. */
  page: HTMLElement
  turnOf: (row: Element) => string | undefined
}

/** Offers to make a node of whatever is selected in the transcript. */
export function MakeNode(props: MakeNodeProps) {
  const { chats, projects } = useServices()
  const navigate = useNavigate()
  const [picked, setPicked] = createSignal<Range | undefined>(undefined, { equals: false })
  const openSheet = createClippingSheet(offerToOpen)

  function onSelectionChange(): void {
    const selection = getSelection()
    const range = selection && !selection.isCollapsed ? selection.getRangeAt(0) : undefined
    setPicked(
      range && props.page.contains(range.startContainer) && range.toString().trim() ? range : undefined,
    )
  }
  document.addEventListener('selectionchange', onSelectionChange)
  document.addEventListener('scroll', onSelectionChange, { capture: true, passive: true })
  onCleanup(() => {
    document.removeEventListener('selectionchange', onSelectionChange)
    document.removeEventListener('scroll', onSelectionChange, { capture: true })
  })

  /** Just below the selection, as far as that is in view. */
  function top(): string {
    const below =
      (picked()?.getBoundingClientRect().bottom ?? 0) - props.page.parentElement!.getBoundingClientRect().top
    return `clamp(8px, ${below + 6}px, 100% - 40px)`
  }

  function open(range: Range): void {
    const row = [...props.page.children].find((child) => range.intersectsNode(child))
    const origin = { chatId: props.chatId, turn: (row && props.turnOf(row)) ?? '' }
    openSheet({
      projectId: chats.byId[props.chatId]?.projectId ?? '',
      text: markdownOf(range, props.page),
      origin,
    })
    getSelection()?.removeAllRanges()
  }

  function offerToOpen(id: string, projectId: string): void {
    const run = () => navigate(projects.pathTo('/context', projectId, id))
    toast('Added to the spec map.', { action: { label: 'Map it to files', run } })
  }

  return (
    <Show when={picked()}>
      {(range) => (
        <Button
          class="make-node"
          style={{ top: top() }}
          icon={Layers}
          // Pressing would otherwise clear the selection first.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => open(range())}
        >
          Make a node
        </Button>
      )}
    </Show>
  )
}

/** Keeps what matters in a rule: its code, lists and paragraphs. */
function markdownOf(picked: Range, page: HTMLElement): string {
  const range = picked.cloneRange()
  if (!page.contains(range.endContainer)) range.setEnd(page, page.childNodes.length)
  const inside = (node: Node): string => [...node.childNodes].map(written).join('')
  function written(node: Node): string {
    if (!(node instanceof Element))
      return /^[^\S\n]*\n\s*$/.test(node.textContent ?? '') ? '' : (node.textContent ?? '')
    const text = node.matches('pre') ? node.textContent : inside(node)
    if (node.matches('br')) return '\n'
    if (node.matches('button') || text.trim() === '') return ''
    if (node.matches('pre')) return `\n\n\`\`\`\n${text.trimEnd()}\n\`\`\`\n\n`
    if (node.matches('code')) return `\`${text}\``
    if (node.matches('strong')) return `**${text}**`
    if (node.matches('li')) return `\n- ${text.trim().replaceAll('\n', '\n  ')}`
    if (node.matches('tr')) return `\n${[...node.children].map(inside).join(' | ')}`
    if (/^H\d$/.test(node.tagName)) return `\n\n${'#'.repeat(Number(node.tagName[1]))} ${text}\n\n`
    return node.matches('p, div, ul, ol') ? `\n\n${text}\n\n` : text
  }
  const { commonAncestorContainer: holder } = range
  const isCode = (holder instanceof Element ? holder : holder.parentElement)?.closest('pre')
  return isCode
    ? range.toString()
    : inside(range.cloneContents())
        .replace(/\n{3,}/g, '\n\n')
        .trim()
}
