import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { AgentEvent } from './events'
import { ReplyWriter } from './reply-writer'

test('a reply with blocks taken back reads as if they had never come', () => {
  const chunks = fc.array(fc.constantFrom('a', '\n', '## Us', 'er', '```', ' ', '⏺ b('), { maxLength: 5 })
  const blocks = fc.array(
    fc.record({ type: fc.constantFrom('text', 'thinking'), chunks, isDropped: fc.boolean() }),
    { maxLength: 6 },
  )
  const newWriter = () => new ReplyWriter({ markers: {}, results: 'full', subagentText: 'plain' })
  fc.assert(
    fc.property(blocks, fc.nat(30), (all, delay) => {
      const named = all.map((each, at) => ({ ...each, block: `${at}` }))
      const eventsOf = (some: typeof named): AgentEvent[] => [
        ...some.flatMap(({ type, block, ...each }) => each.chunks.map((text) => ({ type, text, block }))),
        { type: 'notice', text: 'The end' },
      ]
      const dropped = named.filter(({ isDropped }) => isDropped).map(({ block }) => block)
      const events = eventsOf(named)
      const last = events.findLastIndex((event) => 'block' in event && dropped.includes(event.block ?? ''))
      const at = last + 1 + (delay % (events.length - last))

      const writer = newWriter()
      const fold = (some: AgentEvent[], by = writer) => some.map((event) => by.fold(event)).join('')
      const head = fold(events.slice(0, at))
      const { rest, before, after } = writer.retract(dropped)
      const written = head + rest
      expect(written.endsWith(before)).toBe(true)
      expect(written.slice(0, written.length - before.length) + after + fold(events.slice(at))).toBe(
        fold(eventsOf(named.filter(({ isDropped }) => !isDropped)), newWriter()),
      )
    }),
    { seed: 1, numRuns: 1000 },
  )
})
