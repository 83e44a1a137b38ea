import Check from 'virtual:icons/check'
import Copy from 'virtual:icons/copy'
import { createSignal } from 'solid-js'
import { IconButton } from './Button'

export function CopyButton(props: { label: string; text: () => string }) {
  const [copied, setCopied] = createSignal(false)

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(props.text())
    setCopied(true)
    setTimeout(() => setCopied(false), 1500)
  }

  return (
    <IconButton label={copied() ? 'Copied' : props.label} icon={copied() ? Check : Copy} onClick={copy} />
  )
}
