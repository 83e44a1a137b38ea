import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchTree } from '../../e2e/support/scratch-tree'
import { confine } from './paths'

function project() {
  const outer = scratchTree({ 'shop/src/a.ts': '', 'shop/.git/config': '', 'shop-x/marker': '' })
  const links = {
    'shop/file': '../shop-x/marker',
    'shop/folder': '../shop-x',
    'shop/nothing': '../shop-x/new',
    'shop/loop': 'loop',
    'shop/meta': '.git',
    'shop/code': 'src',
    alias: 'shop',
  }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(outer, link))
  return { outer, root: join(outer, 'shop') }
}

test.each([
  ['..', 'outside'],
  ['src/../../shop-x/marker', 'outside'],
  ['OUTER/shop-x/marker', 'outside'],
  ['file', 'outside'],
  ['folder/marker', 'outside'],
  ['folder/new/deep', 'outside'],
  ['missing/../folder/marker', 'outside'],
  ['nothing', 'leads nowhere'],
  ['nothing/below', 'leads nowhere'],
  ['loop', 'leads nowhere'],
  ['.git/config', 'inside .git'],
  ['src/.GIT/hooks/new', 'inside .git'],
  ['meta/config', 'inside .git'],
])('%s is refused', (path, cause) => {
  const { outer, root } = project()
  expect(() => confine(root, path.replace('OUTER', outer))).toThrow(cause)
})

test.each([
  ['code/a.ts', 'src/a.ts'],
  ['code/new/b.ts', 'src/new/b.ts'],
  ['..hidden', '..hidden'],
  ['%2e%2e/shop-x%2fmarker', '%2e%2e/shop-x%2fmarker'],
])('%s gives the real path %s, also from a linked root', (path, real) => {
  const { outer, root } = project()
  expect(confine(join(outer, 'alias'), path)).toBe(join(root, real))
})
