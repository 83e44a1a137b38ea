import { printable } from '#core/text/visible'
import { mapHere } from './map-here'

export function search(query: string, { json }: { json?: boolean }): void {
  const results = mapHere()().search(query)
  const lines = results.map(
    ({ type, id, name, excerpt }) => `${printable(name)} (${type} ${id})\n  ${printable(excerpt)}`,
  )
  console.log(json ? JSON.stringify(results, null, 2) : lines.join('\n') || 'Nothing matches.')
}
