import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, delimiter, dirname, join } from 'node:path'
import { withScratchFolder } from '../../base/files'
import { pacer } from '../../base/pacer'
import { listFiles } from '../../map/files/list-files'
import { runCommand, type CommandRun, type RunOptions } from './run-command'

/** What some of a tree's files held earlier, by path. Undefined for one that was not there. */
export type EarlierFiles = Map<string, { bytes: Uint8Array; mode: number } | undefined>

const mostCopied = 20_000
/**
 * Ignored entries that commands need, which are linked into the copy. Build output is not: the command would write
 * through the link.
 */
const installed = ['.venv', 'venv', 'vendor', '.env']

/**
 * Runs a command on a copy of the tree as it was earlier, so that the person's own files are never swapped out.
 * Its output names the tree, and not the copy. Undefined if the tree is too large to copy.
 */
export async function runInEarlierTree(
  command: string,
  files: string[],
  { tree, earlier }: { tree: string; earlier: EarlierFiles },
  options: RunOptions,
): Promise<CommandRun | undefined> {
  const listed = await listFiles(tree)
  if (listed.length > mostCopied) return undefined
  return withScratchFolder(async (scratch) => {
    const copy = join(scratch, basename(tree))
    await copyTree(tree, copy, listed, earlier, options.signal)
    const environment = {
      ...options.environment,
      // A Python package that is installed for editing would be imported from the tree itself.
      PYTHONPATH: [join(copy, 'src'), copy, options.environment.PYTHONPATH ?? []].flat().join(delimiter),
      // These would install again, and point the person's packages at the copy.
      UV_NO_SYNC: '1',
      pnpm_config_verify_deps_before_run: 'false',
    }
    const run = await runCommand(command, files, copy, { ...options, environment })
    return { ...run, output: run.output.replaceAll(copy, tree) }
  })
}

async function copyTree(
  tree: string,
  copy: string,
  listed: string[],
  earlier: EarlierFiles,
  signal?: AbortSignal,
) {
  const [pace, folders] = [pacer(signal), new Set(['.'])]
  mkdirSync(copy)
  for (const path of new Set([...listed, ...earlier.keys()])) {
    await pace()
    const old = earlier.get(path)
    if (!old && earlier.has(path)) continue
    if (!folders.has(dirname(path))) mkdirSync(join(copy, dirname(path)), { recursive: true })
    folders.add(dirname(path))
    if (old) writeFileSync(join(copy, path), old.bytes, { mode: old.mode })
    else copyFileSync(join(tree, path), join(copy, path), constants.COPYFILE_FICLONE)
  }
  for (const folder of folders) {
    await pace()
    const isMissing = (name: string) =>
      existsSync(join(tree, folder, name)) && !existsSync(join(copy, folder, name))
    for (const name of installed.filter(isMissing))
      symlinkSync(join(tree, folder, name), join(copy, folder, name))
    if (isMissing('node_modules'))
      linkPackages(join(tree, folder, 'node_modules'), join(copy, folder, 'node_modules'))
  }
}

/** Links each package by itself. A workspace's relative link to one of its own packages then leads into the copy. */
function linkPackages(from: string, to: string): void {
  mkdirSync(to)
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, link] = [join(from, entry.name), join(to, entry.name)]
    if (entry.isDirectory() && entry.name.startsWith('@')) linkPackages(source, link)
    else symlinkSync(entry.isSymbolicLink() ? readlinkSync(source) : source, link)
  }
}
