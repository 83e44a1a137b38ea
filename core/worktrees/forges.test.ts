import { expect, test } from 'vitest'
import { forgeAt, linkToOpen } from './forges'

test.each([
  ['git@github.com:acme/shop.git', 'https://github.com/acme/shop'],
  ['ssh://git@ssh.github.com:443/acme/shop.git', 'https://github.com/acme/shop'],
  ['https://me:to@ken@GitHub.com/acme/shop.git/', 'https://github.com/acme/shop'],
  ['http://git.example.com:3000/group/sub/shop', 'http://git.example.com:3000/group/sub/shop'],
  ['/srv/shop.git', undefined],
  ['../a:b', undefined],
  ['file:///srv/shop.git', undefined],
  ['ext::sh -c x', undefined],
])('the remote %s has the page %s', (address, page) => expect(forgeAt(address)?.page).toBe(page))

test("each forge's link names the branch and its base, and a fork its owner", () => {
  const link = (from: string, into = from) => linkToOpen(forgeAt(from)!, forgeAt(into)!, 'fix/#1', 'main')
  expect(link('git@codeberg.org:a/b')).toBe('https://codeberg.org/a/b/compare/main...fix/%231?expand=1')
  expect(link('git@github.com:me/b', 'git@github.com:a/b')).toContain('/a/b/compare/main...me:fix/%231')
  expect(link('git@gitlab.com:a/b')).toContain(
    '/-/merge_requests/new?merge_request%5Bsource_branch%5D=fix%2F%231',
  )
  expect(link('git@bitbucket.org:a/b')).toContain('/pull-requests/new?source=fix%2F%231&dest=main')
})
