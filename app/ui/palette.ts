import { createSignal, onCleanup } from 'solid-js'
import type { Choice } from './ChoiceList'
import { keyLabel, onShortcut, type Shortcut } from './shortcuts'

const [sources, setSources] = createSignal<(() => Choice[])[]>([])

/** Adds to the command palette for as long as the calling component lives. The newest comes first. */
export function offerInPalette(source: () => Choice[]): void {
  setSources((all) => [source, ...all])
  onCleanup(() => setSources((all) => all.filter((other) => other !== source)))
}

/** Something to do that has a key, a line in the shortcut sheet and a place in the palette. */
export function offerCommand(shortcut: Shortcut, label: string, run: () => unknown): void {
  onShortcut(shortcut, label, run)
  offerInPalette(() => [{ label, keys: keyLabel(shortcut), choose: run }])
}

export function paletteChoices(): Choice[] {
  return sources().flatMap((source) => source())
}
