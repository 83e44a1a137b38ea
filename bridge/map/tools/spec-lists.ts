import { globsMatcher } from '#core/map/globs'
import { capped } from '#core/text/lists'
import { messageOf } from '#core/text/message-of'
import type { SpecMap } from '../spec-map'
import { label, list, notFound, oneLine } from './spec-lines'

const mostLines = 50

export function searchSpecs(map: SpecMap, query: string): string {
  const lines = map.search(query).map((found) => {
    const record = map.read(found.id)
    return `${label(record && 'name' in record ? record : found)} (${found.type}): ${found.excerpt}`
  })
  return list('Results', lines)
}

export async function neighbors(map: SpecMap, id: string): Promise<string> {
  const node = map.heads.get('node', id)
  if (!node?.active) throw notFound(id)
  const links = (await map.links([id])).sort((a, b) => (b.confidence ?? 2) - (a.confidence ?? 2))
  const edges = links.flatMap(({ from, to, relationship, confidence }) => {
    const other = map.heads.get('node', from === id ? to : from)
    if (!other) return []
    const auto = confidence === undefined ? '' : ` (auto ${Math.round(confidence * 100)}%)`
    return (
      (from === id ? `this ${relationship} ${label(other)}` : `${label(other)} ${relationship} this`) + auto
    )
  })
  const globs = map.heads.globsOf(id).sort()
  const parts = [
    label(node),
    list('Edges', capped(edges, mostLines)),
    list('File mappings', globs.map(oneLine)),
  ]
  return [...parts, ...(globs.length > 0 ? await mapped(map, globs) : [])].join('\n')
}

async function mapped(map: SpecMap, globs: string[]): Promise<string[]> {
  const matches = globsMatcher(globs)
  try {
    const code = await map.derived.matchingCode?.(map, globs)
    const files = (await map.derived.files?.(map))?.filter((path) => matches(path))
    const section = (title: string, lines?: string[]) =>
      lines ? [list(title, capped(lines, mostLines).map(oneLine))] : []
    return [...section('Code', code), ...section('Files', files)]
  } catch (error) {
    // The edges are still worth having when the folder is gone.
    return [`Files could not be listed: ${messageOf(error)}`]
  }
}
