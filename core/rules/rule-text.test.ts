import { expect, test } from 'vitest'
import { formatRule, parseRule } from './rule-text'

const rule = {
  name: 'Quiet',
  text: 'No logging.\n\n## Files\nare named in kebab case.',
  globs: ['src/**', '!src/cli/**'],
  checks: [
    { kind: 'code', pattern: 'console.log($$$)' },
    { kind: 'passes', pattern: 'npm run test:unit', when: 'merge' },
  ],
}

test('a rule reads back as it was written, also with a BOM and CRLF', () => {
  expect(parseRule(formatRule(rule))).toEqual(rule)
  expect(parseRule(`\uFEFF${formatRule(rule).replaceAll('\n', '\r\n')}`)).toEqual(rule)
})

test('what is wrong is named with its line', () => {
  expect(() => parseRule('# A\nText\n## Checks\nconsole.log')).toThrow('Line 4: Begin a check with its kind')
  expect(() => parseRule('# A\nText\n## Files\n../up')).toThrow('Line 4: Start from the project')
  expect(() => parseRule(formatRule({ ...rule, text: '' }))).toThrow('no text')
})
