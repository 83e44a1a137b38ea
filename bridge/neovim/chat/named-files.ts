import { parseReply } from '#core/chat/reply/reply-parts'
import type { TurnChanges } from '#core/protocol/neovim-calls'
import type { Chat } from '../../chats/chat'
import type { Needs } from '../../chats/kernel'
import { fileNamed, namesMeant } from '../../chats/views/viewed-file'
import { Git } from '../../git/git'
import { displayPath } from '../../base/paths'
import { shownDiff } from './shown-diff'

const longestPath = 4096

/** `word` is what Neovim takes for the file name under the cursor. */
export async function fileNamedOn(
  needs: Needs<'projectFiles'>,
  chat: Chat,
  line: string,
  word: string,
): Promise<{ path: string; line?: number }> {
  const enclosed = /\((.+)\)|`([^`]+)`|@file:(\S+)/.exec(line.slice(0, longestPath))?.slice(1) ?? []
  for (const written of [word, line.trim(), ...enclosed]) {
    const name = written?.replace(/^@(file:)?|[:#]L?\d.*$|\.$/g, '')
    const [meant, ...others] = name ? await namesMeant(needs, chat, name) : []
    if (others.length > 0)
      throw new Error(`${name} may be any of ${[meant, ...others].slice(0, 5).join(', ')}.`)
    const path = meant && fileNamed(chat, meant)
    if (!name || !path) continue
    const number = /^[:#]L?(\d+)/.exec(line.slice(line.indexOf(name) + name.length))?.[1]
    return { path, line: number ? Number(number) : undefined }
  }
  throw new Error(word ? `There is no file ${word}.` : 'There is no file name under the cursor.')
}

export async function changesAt(
  needs: Needs<'projects' | 'environments' | 'projectFiles'>,
  chat: Chat,
  row: number,
  word: string,
): Promise<TurnChanges> {
  const { document } = chat.file
  const line = document.text.line(Math.min(row + 1, document.text.lines))
  const section = document.sections().findLast(({ from }) => from <= line.from)
  const changes = section && parseReply(document.body(section)).findLast((part) => part.kind === 'changes')
  if (changes?.patch) {
    const recorded = chat.sidecar.turns.find((turn) => turn.changes?.patch === changes.patch)?.changes
    const files = recorded?.files.map(({ path }) => path) ?? changes.files
    const [named = ''] = files.filter((file) => line.text.includes(file)).sort((a, b) => b.length - a.length)
    return { files, selected: Math.max(0, files.indexOf(named)), patch: changes.patch }
  }

  const { path: root } = needs.projects.trusted(chat.projectId)
  chat.permissions.refuseUnconfirmedFolder()
  const tree = chat.repository
  if (!tree) throw new Error('There are no diffs: this project is not a git repository.')
  const file = displayPath(tree, (await fileNamedOn(needs, chat, line.text, word)).path)
  const git = new Git(tree, await needs.environments.of(root))
  const diff = await git.text(['diff', 'HEAD', '--', `:(literal)${file}`])
  if (diff === '') throw new Error(`${file} has no uncommitted changes.`)
  return { files: [file], selected: 0, diff: shownDiff(diff) }
}
