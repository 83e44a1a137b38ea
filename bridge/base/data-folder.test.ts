import { existsSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { scratchTree } from '../../e2e/support/scratch-tree'
import { openDataFolder } from './data-folder'

afterEach(() => void vi.restoreAllMocks())

test("another user's socket folder is refused", () => {
  const data = scratchTree()
  vi.spyOn(process, 'getuid').mockReturnValue(process.getuid() + 1)
  expect(() => openDataFolder(data)).toThrow('belongs to another user')
})

test("the sockets of a deep data folder fit macOS's 104 bytes, and stay private", () => {
  const { sockets, localSocket, neovimSocket, agentSocket } = openDataFolder(
    join(scratchTree(), 'é'.repeat(40)),
  )
  const { mode } = statSync(sockets)
  rmSync(sockets, { recursive: true })
  for (const path of [localSocket, neovimSocket, agentSocket])
    expect(Buffer.byteLength(path)).toBeLessThan(104)
  expect(mode & 0o777).toBe(0o700)
})

test('Windows is pointed to WSL, and nothing is made', () => {
  const data = join(scratchTree(), 'data')
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  expect(() => openDataFolder(data)).toThrow('inside WSL 2')
  expect(existsSync(data)).toBe(false)
})
