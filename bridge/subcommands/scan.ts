import { byCategory, tallyOf } from '#core/map/importers/categories'
import type { OfferedItem } from '#core/map/importers/offer'
import { printable } from '#core/text/visible'
import { scanProject } from '../map/import/scan-project'
import { existingFolder } from '../projects/locate'

export async function scan(dir: string, { json }: { json?: boolean }): Promise<void> {
  const { items, unreadable } = await scanProject(existingFolder(dir))
  if (json) console.log(JSON.stringify(items, null, 2))
  else if (items.length === 0)
    console.log('Nothing to import: no rules, specs, tasks or manifests were found.')
  else
    console.log(
      byCategory(items, (item) => item)
        .flatMap(({ title, members }) => section(title, members))
        .join('\n'),
    )
  for (const { source, reason } of unreadable) console.error(printable(`Could not read ${source}: ${reason}`))
}

function section(title: string, items: OfferedItem[]): string[] {
  return [`${title}: ${tallyOf(items)}`, ...items.map((item) => printable(`  ${describe(item)}`)), '']
}

function describe(item: OfferedItem): string {
  const facts = [
    item.source,
    item.copies.length > 0 && `${item.copies.length} ${item.copies.length === 1 ? 'copy' : 'copies'}`,
    'status' in item && item.status.replace('_', ' '),
    'active' in item && !item.active && 'switched off',
    !item.selected && 'not ticked',
  ].filter(Boolean)
  return `${item.name}  (${facts.join('; ')})${item.globs.length > 0 ? `  ${item.globs.join(', ')}` : ''}`
}
