import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { openDataFolder } from '../../bridge/base/data-folder'
import { connectToBridge } from '../../bridge/base/local-client'
import { ChatDocument } from '../../core/chat/document'
import { Frontmatter } from '../../core/chat/frontmatter'
import { descendantsOf, livingProcesses } from '../backends/processes'
import type { AppClient } from '../support/app-client'
import { expect } from '../support/fixtures'
import type { Machine } from '../support/machine'

export const quickly = { intervals: [20, 50, 100] }

export const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))

/** What must hold after any fault, whatever was going on. */
export async function expectSound(machine: Machine, client: AppClient): Promise<void> {
  const responding = async () =>
    (await client.call('chats.list', { projectId: client.projectId })).filter(
      ({ status }) => status === 'responding',
    )
  await expect.poll(responding, quickly).toEqual([])
  // Again and again, since a file may be replaced between listing and reading.
  await expect(() => expectFilesParse(machine)).toPass({ ...quickly, timeout: 10_000 })
  await expect.poll(() => orphansOf(machine), quickly).toEqual([])
  expect(machine.bridgeOutput).not.toMatch(/Unexpected failure|damaged/)
}

function expectFilesParse({ data, project }: Machine): void {
  for (const path of filesUnder(data).filter((path) => /\.jsonl?$/.test(path))) {
    const text = readFileSync(path, 'utf8')
    for (const json of path.endsWith('l') ? text.split('\n').filter(Boolean) : [text])
      expect(() => JSON.parse(json), path).not.toThrow()
  }
  const files = filesUnder(project).filter((path) => !path.includes('/.git/'))
  expect(files.filter((path) => /\.(saving|importing)$|\/\.vibeward-/.test(path))).toEqual([])
  for (const path of files.filter((path) => /\.vibing\/chat\/.*\.md$/.test(path))) {
    const text = readFileSync(path, 'utf8')
    expect(Frontmatter.parse(text).text('vibing.nvim'), path).toBe('true')
    const headers = ChatDocument.from(text).headers()
    expect(
      headers.filter(({ unsent }) => unsent),
      path,
    ).toEqual([headers.at(-1)])
    expect(
      headers.filter(({ kind, stamp }) => kind === 'Assistant' && !stamp),
      path,
    ).toEqual([])
  }
}

/** Processes that work in the machine's folders, and that belong to neither the bridge nor this test any more. */
async function orphansOf({ root, data }: Machine) {
  // A Neovim starts the bridge again by itself, detached, if it gets there first.
  const running = await connectToBridge(openDataFolder(data).localSocket)
  const bridge = (await running!.call('status', {})).pid
  running!.close()
  const all = livingProcesses()
  const own = [bridge, ...descendantsOf(bridge, all), ...descendantsOf(process.pid, all)]
  return all.filter(({ pid }) => !own.includes(pid) && folderOf(pid).startsWith(`${root}/`))
}

function folderOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`)
  } catch {
    return ''
  }
}
