import { expect, test } from 'vitest'
import { Translator } from './translator'

test('a result that comes before the prompt is written does not end its turn', () => {
  const translator = new Translator(() => {})
  const result = (...user_message_uuids: string[]) =>
    translator.read({ type: 'result', is_error: false, user_message_uuids })
  translator.beginTurnForPrompt()
  result()
  expect(translator.inTurn).toBe(true)
  translator.expect('prompt')
  result()
  expect(translator.inTurn).toBe(true)
  result('prompt')
  expect(translator.inTurn).toBe(false)
})
