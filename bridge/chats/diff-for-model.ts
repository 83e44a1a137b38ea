import { join } from 'node:path'
import { isSecretFile } from '#core/permissions/secret-files'
import { pathsOf } from '#core/rules/violations'
import { paragraphs } from '#core/text/lists'
import { utilityCall, type UtilityServices } from '../agents/utility-call'
import type { Git } from '../git/git'
import { changesBetween } from '../git/worktrees/listings'
import type { InChat } from './command'
import type { Needs } from './kernel'
import { transcriptOf } from './transcript'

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

interface DraftRequest {
  instructions: string
  git: Git
  before: string
  after: string
  waitMs: number
  /** More for the model to go by, by heading. */
  also?: Record<string, string | undefined>
}

/** Has the utility model word some changes, from the conversation, the project's latest subjects and the diff. */
export async function draftFromDiff(
  context: InChat<Needs<'gate'> & UtilityServices>,
  request: DraftRequest,
): Promise<string> {
  const [{ chat }, { instructions, git, before, after, waitMs, also }] = [context, request]
  const [Subjects, Diff] = await Promise.all([
    git.text(['log', '-8', '--no-merges', '--format=%s']),
    diffForModel(context, git, before, after, 20_000),
  ])
  const sections = Object.entries({ Subjects, Diff, ...also }).map(
    ([name, text]) => text && `[${name}]\n${text}`,
  )
  const text = paragraphs(transcriptOf(chat.file.document, 6000), ...sections)
  const signal = AbortSignal.timeout(waitMs)
  return (await utilityCall(context, chat.projectId, { instructions, text, chat, signal })).trim()
}
