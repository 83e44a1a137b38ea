import { describe, expect, test } from 'vitest'
import { UnreadableIndexError } from './saved-index'
import { MAX_SEARCH_ITEMS, SearchIndex } from './search-index'

const item = (id, content, rest = {}) => ({
  id,
  type: 'node',
  projectId: 'shop',
  name: '',
  content,
  version: '1',
  ...rest,
})

function indexOf(...items) {
  const index = SearchIndex.empty()
  for (const one of items) index.put(one)
  return index
}

const ids = (index, query, options = {}) => index.search(query, { limit: 20, ...options }).map(({ id }) => id)

describe.each([
  ['as built', indexOf],
  ['after a restart', (...items) => SearchIndex.load(indexOf(...items).save())],
])('%s', (_, build) => {
  test.each([
    ['running', 'We run nightly'],
    ['policy', 'Retention policies'],
    ['user', 'call getUserById()'],
    ['user_id', 'the userId column'],
    ['getuserbyid', 'get_user_by_id'],
    ['session.ts', 'see src/auth/session.ts'],
    ['認証', 'ユーザー認証を追加する'],
    ['猫', '黒猫'],
    ['사용자', '사용자를 추가'],
    ['ошибка', 'Обработка ОШИБКИ'],
    ['resume', 'Résumé'],
    ['constructor', 'a constructor and __proto__'],
  ])('%j finds %j', (query, content) => {
    expect(ids(build(item('hit', content), item('other', 'nothing alike 本')), query)).toEqual(['hit'])
  })

  test.each(['', '  ', '?!', 'zebra', 'auth', '日本', 'toString'])('%j finds nothing', (query) => {
    expect(ids(build(item('a', 'author 本')), query)).toEqual([])
  })

  test('more words, rarer words and words in the name rank higher', () => {
    const index = build(
      item('common', 'cache other'),
      item('rare', 'eviction other'),
      item('both', 'cache eviction'),
      item('named', 'other things', { name: 'Cache' }),
    )
    expect(ids(index, 'cache eviction')[0]).toBe('both')
    expect(ids(index, 'cache eviction').at(-1)).toBe('common')
    expect(ids(index, 'cache', { limit: 1 })).toEqual(['named'])
    expect(ids(index, 'cache', { limit: 0 })).toEqual([])
    expect(ids(index, 'cache', { limit: Infinity })).toHaveLength(3)
  })

  test('filters apply before the limit, and hidden items show only on request', () => {
    const index = build(
      item('off', 'tax tax tax', { hidden: true }),
      item('elsewhere', 'tax tax', { projectId: 'blog' }),
      item('ticket', 'tax and more words', { type: 'ticket' }),
    )
    expect(ids(index, 'tax')).toEqual(['elsewhere', 'ticket'])
    expect(ids(index, 'tax', { projectId: 'shop', limit: 1 })).toEqual(['ticket'])
    expect(ids(index, 'tax', { types: ['node'], includeHidden: true })).toEqual(['off', 'elsewhere'])
    expect(ids(index, 'ta', { projectId: 'shop', prefix: true })).toEqual(['ticket'])
    expect(ids(index, 'tax', { projectId: 'unknown' })).toEqual([])
  })

  test('the best items are grouped by type, the group of the best one first', () => {
    const index = build(
      item('second', 'tax tax word'),
      item('first', 'tax tax tax', { type: 'ticket' }),
      item('third', 'tax word word', { type: 'ticket' }),
      item('fourth', 'tax and many more words', { type: 'chat' }),
    )
    const groups = index.searchByType('tax', { limit: 3 })
    expect(groups.map((hits) => hits.map(({ id }) => id))).toEqual([['first', 'third'], ['second']])
    expect(index.searchByType('zebra', { limit: 3 })).toEqual([])
  })

  test('a half-typed word matches at every keystroke, even past its stem', () => {
    const index = build(item('a', 'running authentication getUserById'))
    for (const word of ['running', 'authentication', 'getUserById']) {
      for (let typed = 2; typed <= word.length; typed++) {
        expect(ids(index, word.slice(0, typed), { prefix: true })).toEqual(['a'])
      }
    }
    expect(ids(index, 'authen ', { prefix: true })).toEqual([])
  })

  test('completions never outrank the word as typed', () => {
    const index = build(
      item('completed', 'author authors authority', { name: 'Author' }),
      ...['a', 'b', 'c'].map((id) => item(id, `auth ${'filler '.repeat(200)}`)),
    )
    expect(ids(index, 'auth', { prefix: true })).toEqual(['a', 'b', 'c', 'completed'])
  })

  test('an update forgets the old text, and a removal the item', () => {
    const index = build(item('a', 'apples'), item('b', 'apples'), item('', 'pears'))
    index.put(item('a', 'plums', { version: '2' }))
    index.remove('b')
    index.remove('never there')
    expect(ids(index, 'apples')).toEqual([])
    expect(ids(index, 'plum pear').sort()).toEqual(['', 'a'])
    expect(Object.fromEntries(index.versions())).toEqual({ '': '1', a: '2' })
  })
})

test('a task is related to its subject rather than to its verbs', () => {
  const index = indexOf(
    item('log', 'Added this, fixed that'),
    item('tax', 'Invoices 請求'),
    item('b', 'Invoices'),
  )
  const related = (description) => index.related(description, { projectId: 'shop' }).map(({ id }) => id)
  expect(related('Fix invoice rounding and add 請求書')).toEqual(['tax', 'b'])
  expect(related('fix')).toEqual(['log'])
})

test('removed text leaves no trace in the saved index', () => {
  const kept = item('kept', 'public words')
  const index = SearchIndex.load(indexOf(item('gone', 'secret words', { projectId: 'x' }), kept).save())
  index.remove('gone')
  expect(index.save()).toEqual(indexOf(kept).save())
})

test('items stay findable through the compactions that many updates cause', () => {
  const index = indexOf(item('first', 'steady'))
  for (let turn = 0; turn < 300; turn++) index.put(item('chat', `turn${turn} ${'talk '.repeat(1000)}`))
  expect(ids(index, 'turn299 steady turn298').sort()).toEqual(['chat', 'first'])
  expect(ids(index, 'turn298')).toEqual([])
})

describe('saved bytes', () => {
  const saved = () => indexOf(item('a', 'some words'), item('b', 'more words')).save()

  test('load from anywhere in a buffer, and are never written to', () => {
    for (const offset of [1, 4]) {
      const bytes = Buffer.concat([Buffer.alloc(offset), saved()]).subarray(offset)
      const index = SearchIndex.load(bytes)
      index.put(item('c', 'some more words'))
      expect(ids(index, 'some').sort()).toEqual(['a', 'c'])
      expect(new Uint8Array(bytes)).toEqual(saved())
    }
  })

  test('may be handed to another thread', () => {
    const index = indexOf(item('a', 'words'))
    const { buffer } = index.save()
    structuredClone(buffer, { transfer: [buffer] })
    expect(ids(index, 'words')).toEqual(['a'])
  })

  test('are refused if cut short or changed anywhere', () => {
    for (let at = 0; at < saved().length; at++) {
      expect(() => SearchIndex.load(saved().subarray(0, at))).toThrow(UnreadableIndexError)
      const changed = saved().map((byte, position) => (position === at ? byte ^ 128 : byte))
      expect(() => SearchIndex.load(changed)).toThrow(UnreadableIndexError)
    }
  })

  test('of another format say so', () => {
    expect(() => SearchIndex.load(saved().with(4, 99))).toThrow(/has format 99.*Rebuild it/)
  })
})

test('one item past the limit is refused by name, and updates still work', () => {
  const index = SearchIndex.empty()
  for (let id = 0; id < MAX_SEARCH_ITEMS; id++) index.put(item(String(id), ''))
  expect(() => index.put(item('more', 'text', { name: 'Notes' }))).toThrow(/at most 250,000 items.*"Notes"/)
  index.put(item('7', 'text'))
  expect(ids(index, 'text')).toEqual(['7'])
})
