import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Areas } from '#core/map/topology/areas'
import { projectPath } from '#core/map/topology/typed-path'
import { layersOf } from './layers'
import { boxHeight, layOut } from './layout'

function layersFor(count: number, links: number[][]) {
  const files = Array.from({ length: count }, (_, at) => `f${at + 100}.ts`)
  const imports = files.map((_, file) => [
    ...new Set(links.filter(([from]) => from === file).map(([, to]) => to)),
  ])
  const areas = new Areas({ files, imports })
  const children = areas.within(areas.at('')!)
  return layersOf(children, areas.linksAmong(children), files.at(-1))
}

test('importers lie above what they import, and only a true cycle is marked', () => {
  const { rows, cyclic, unlinked } = layersFor(5, [
    [0, 1],
    [1, 2],
    [2, 3],
    [3, 1],
  ])
  expect(rows.map((row) => row.map(({ start }) => start))).toEqual([[0], [1], [2], [3]])
  expect([...cyclic].map(({ from, to }) => [from.start, to.start])).toEqual([[3, 1]])
  expect(unlinked.map(({ start }) => start)).toEqual([4])
})

test('any folder is drawn within the width, with few lines and no box lost or on another', () => {
  const links = fc.array(fc.array(fc.nat(39), { minLength: 2, maxLength: 2 }), {
    maxLength: 400,
    size: 'max',
  })
  fc.assert(
    fc.property(links, fc.integer({ min: 300, max: 1600 }), (pairs, width) => {
      const layers = layersFor(40, pairs)
      const { boxes, boxWidth, strongestLines } = layOut(layers, width)
      expect(boxes.length + layers.others.length + layers.unlinked.length).toBe(40)
      expect(layers.others.map(({ start }) => start)).not.toContain(39)
      expect(strongestLines.length).toBeLessThanOrEqual(2 * boxes.length)
      expect(strongestLines.map(({ path }) => path).join('')).not.toContain('NaN')
      for (const box of boxes) {
        expect(box.x >= 0 && box.x + boxWidth <= width).toBe(true)
        const near = boxes.filter(
          ({ x, y }) => Math.abs(x - box.x) < boxWidth && Math.abs(y - box.y) < boxHeight,
        )
        expect(near).toEqual([box])
      }
    }),
    { seed: 1, numRuns: 60 },
  )
})

test.each([
  [' ./src/a.ts ', '/code/shop'],
  ['/code/shop/src/a.ts:12:3', '/code/shop'],
  ['"C:\\code\\shop\\src\\a.ts"', 'C:\\code\\shop'],
  ['`/src/a.ts`', '/code/shop'],
])('%s is looked up as src/a.ts', (typed, root) => {
  expect(projectPath(typed, root, (path) => path === 'src/a.ts')).toBe('src/a.ts')
})
