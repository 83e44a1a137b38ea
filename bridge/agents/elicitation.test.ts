import { expect, test } from 'vitest'
import { elicit } from './elicitation'

async function answering(request: { schema?: unknown; url?: string }, ...answers: (string[] | undefined)[]) {
  const shown: unknown[] = []
  const host = {
    event: (event: unknown) => void shown.push(event),
    askQuestions: async (questions: unknown) => (shown.push(questions), answers.shift()),
  }
  const result = await elicit(
    { server: 'ops', message: 'Well?', ...request },
    host,
    new AbortController().signal,
  )
  return { ...result, shown: JSON.stringify(shown) }
}

const properties = {
  sure: { type: 'boolean' },
  size: { type: 'string', oneOf: [{ const: 's', title: 'Small' }] },
  tags: { type: 'array', minItems: 1, items: { type: 'string', enum: ['a, b', 'c', 'd'] } },
  mail: { type: 'string', format: 'email' },
  note: { type: 'string' },
}
const schema = { type: 'object', properties, required: ['sure', 'mail'] }

test('answers become the values of the form, and only one that does not fit is asked again', async () => {
  const given = await answering(
    { schema },
    ...['No', 'Small', 'a, b, d', 'nobody', 'a@example.com', 'Leave empty'].map((answer) => [answer]),
  )
  expect(given).toEqual({
    action: 'accept',
    content: { sure: false, size: 's', tags: ['a, b', 'd'], mail: 'a@example.com' },
    shown: expect.stringContaining('does not fit'),
  })
})

test('nothing is accepted that the person did not accept', async () => {
  expect((await answering({ schema }, ['Yes'], ['Decline this request'])).action).toBe('decline')
  expect((await answering({ schema }, undefined)).action).toBe('cancel')
  expect(await answering({ url: 'https://example.com/login' }, ['why?'])).toMatchObject({
    action: 'decline',
    shown: expect.stringContaining('example.com/login'),
  })
  expect(await answering({ schema: { properties: { deep: { type: 'object' } } } })).toMatchObject({
    action: 'decline',
    shown: expect.stringContaining('cannot be shown'),
  })
})
