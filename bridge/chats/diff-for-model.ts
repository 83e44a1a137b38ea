import { join } from 'node:path'
import { isSecretFile } from '#core/permissions/secret-files'
import { pathsOf } from '#core/rules/violations'
import type { Git } from '../git/git'
import { changesBetween } from '../git/worktrees/listings'
import type { InChat } from './command'
import type { Needs } from './kernel'

const mostFiles = 200

/** For a model: cut to size, and without the text of secret files or of those that the chat may not read. */
export async function diffForModel(
  { chat, gate }: InChat<Needs<'gate'>>,
  git: Git,
  before: string,
  after: string,
  longest: number,
) {
  const files = await changesBetween(git, before, after)
  const mayRead = (path: string) =>
    !isSecretFile(path) &&
    !gate.denialOf(chat, { tool: 'Read', input: { file_path: join(git.folder, path) } })
  const size = ({ lines }: (typeof files)[number]) => (lines ? lines.added + lines.removed : 0)
  // The small changes first, so that a lockfile cannot crowd them out.
  const shown = files.toSorted((a, b) => size(a) - size(b)).slice(0, mostFiles)
  let room = longest / 40
  const paths = shown
    .filter((file) => pathsOf(file).every(mayRead) && (room -= size(file)) > 0)
    .flatMap(pathsOf)
  const literal = paths.map((path) => `:(literal)${path}`)
  const diff =
    paths.length > 0 ? await git.text(['diff-tree', '-r', '-p', '-M', before, after, '--', ...literal]) : ''
  const listed = files.slice(0, mostFiles).map(({ change, path }) => `${change} ${path}`)
  return `${listed.join('\n')}\n\n${diff.slice(0, longest)}`
}
