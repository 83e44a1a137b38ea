import type { Head } from '#core/map/heads'

/** Those with the typed ID, or with every typed word in their name, source path, and scope name or first line. */
export function itemsMatching<Item extends Head<'node' | 'phase' | 'ticket'>>(
  items: readonly Item[],
  typed: string,
): Item[] {
  const words = typed.toLowerCase().match(/\S+/g)
  if (!words) return [...items]
  return items.filter((item: Head<'node' | 'phase' | 'ticket'>) => {
    const about = item.kind === 'node' ? item.scopeName : item.summary
    const text = `${item.name} ${about} ${item.source?.path ?? ''}`.toLowerCase()
    return item.id === typed.trim() || words.every((word) => text.includes(word))
  })
}
