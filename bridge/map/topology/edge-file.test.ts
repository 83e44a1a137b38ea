import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { edgesIn, type AutomaticEdge } from '#core/map/topology/edges/automatic-edge'
import { pacer } from '../../base/pacer'
import { scratchMaps } from '../test-maps'
import { EdgeFile, writeEdges } from './edge-file'

const edges = ['ab', 'ac', 'cb'].map((id): AutomaticEdge => ({
  id,
  from: id[0]!,
  to: id[1]!,
  relationship: 'depends_on',
  confidence: 0.7,
  evidence: {},
}))

test('edges come back whole and by node, damage costs one line, and a newer format is refused', async () => {
  const path = join(scratchMaps().data, 'topology/edges.tsv')
  const all = () => new EdgeFile(path).all().lists.flatMap(edgesIn)
  expect(all()).toEqual([])
  await writeEdges(path, edges, pacer())
  expect(all()).toEqual(edges)
  expect(new EdgeFile(path).of(['c'])).toEqual([edges[2], edges[1]])

  const text = readFileSync(path, 'utf8')
  writeFileSync(path, text.replace('[{', '{{'))
  expect(all()).toEqual([edges[2]])
  writeFileSync(path, text.replace('"format":1', '"format":2'))
  expect(all).toThrow('newer')
})
