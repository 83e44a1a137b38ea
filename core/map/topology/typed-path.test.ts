import { expect, test } from 'vitest'
import { isOutside, projectPath } from './typed-path'

const exists = (path: string) => ['src/cart.ts', 'src', 'src/'].includes(path)

test.each([
  ['./src/cart.ts:12:3', 'src/cart.ts'],
  ['"src\\cart.ts"', 'src/cart.ts'],
  ['/home/me/shop/src/new.ts#L4', 'src/new.ts'],
  ['/home/me/shop', ''],
  ['/src/', 'src/'],
  ['lib/../src/cart.ts', 'src/cart.ts'],
  ['../shop/src/new.ts', 'src/new.ts'],
  ['../../src/cart.ts', 'src/cart.ts'],
  ['.vibing/worktrees/tax/src/new.ts', 'src/new.ts'],
  ['/home/me/shop/.vibing/worktrees/tax/src/cart.ts', 'src/cart.ts'],
  ['/home/me/shop-tax/src/cart.ts', 'src/cart.ts'],
])('%s is looked up as "%s"', (typed, path) => {
  expect(projectPath(typed, '/home/me/shop', exists)).toBe(path)
  expect(isOutside(path)).toBe(false)
})

test.each(['../garden/beds.ts', '/etc/hosts', 'C:\\other\\a.ts'])('%s is outside the project', (typed) => {
  expect(isOutside(projectPath(typed, '/home/me/shop', exists))).toBe(true)
})
