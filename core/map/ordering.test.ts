import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inOrder, ordersToMove, type Ordered, type Beside } from './ordering'

const ids = (items: Ordered[]) => items.map(({ id }) => id)

function moved(items: Ordered[], id: string, place: Beside): Ordered[] {
  const orders = ordersToMove(items, id, place)
  return inOrder(items.map((item) => ({ ...item, order: orders.get(item.id) ?? item.order })))
}

test('a moved item lands in its place and the others keep theirs, also among equal numbers', () => {
  const side = fc.constantFrom('before' as const, 'after' as const)
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -2, max: 4 }), { minLength: 2 }),
      fc.array(fc.tuple(fc.nat(), fc.nat(), side)),
      (orders, moves) => {
        let items = inOrder(orders.map((order, at) => ({ id: `t${at}`, order })))
        for (const [from, to, side] of moves) {
          const wanted = ids(items)
          const [id] = wanted.splice(from % wanted.length, 1)
          const place = { id: wanted[to % wanted.length], side }
          wanted.splice((to % wanted.length) + Number(side === 'after'), 0, id)
          items = moved(items, id, place)
          expect(ids(items)).toEqual(wanted)
        }
      },
    ),
    { seed: 1 },
  )
})

test('a move changes one record, and one gap takes any number of moves', () => {
  let items = Array.from({ length: 300 }, (_, order) => ({ id: `t${order}`, order }))
  expect([...ordersToMove(items, 't9', { id: 't1', side: 'before' })]).toEqual([['t9', 0.5]])
  expect(ordersToMove(items, 't2', { id: 't1', side: 'after' }).size).toBe(0)
  for (let at = 100; at < 300; at++) items = moved(items, `t${at}`, { id: 't0', side: 'after' })
  expect(ids(items).slice(1, 201)).toEqual(Array.from({ length: 200 }, (_, at) => `t${299 - at}`))
})
