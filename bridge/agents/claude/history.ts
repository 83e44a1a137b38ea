import { existsSync } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { messageOf } from '#core/text/message-of'
import { claudeFolder } from '../claude-folder'
import type { History, HistoryPlace, PastConversation } from '../history'
import { damaged, linesIn } from '../transcript-lines'
import { slugOf } from './arguments'
import { pastEvents } from './past-events'
import { promptIn, rowIn } from './transcript'

/** The CLI cuts a longer one, and adds a hash. */
const longestSlug = 200
/** The CLI repeats a session's title, so that it is found this near the end. */
const tailBytes = 64 * 1024

export function claudeHistory(place: HistoryPlace): History {
  const home = join(claudeFolder(place.environment), 'projects')
  const slugs = place.folders.map((folder) => slugOf(folder).slice(0, longestSlug))
  return {
    async *list() {
      // A slug is lossy, so this only narrows the search: the rows name the folder.
      const folders = (existsSync(home) ? await readdir(home, { withFileTypes: true }) : []).filter(
        (entry) => !entry.isFile() && slugs.some((slug) => entry.name.startsWith(slug)),
      )
      for (const folder of folders.map(({ name }) => join(home, name))) {
        for (const name of (await readdir(folder)).filter((each) => /^(?!agent-).+\.jsonl$/.test(each))) {
          const path = join(folder, name)
          try {
            const conversation = await describe(path)
            if (conversation && place.isInProject(conversation.cwd)) yield conversation
          } catch (error) {
            yield { path, problem: messageOf(error) }
          }
        }
      }
    },
    close: async () => {},
  }
}

/** Reads only the two ends of a transcript. Undefined if nobody said anything in it. */
async function describe(path: string): Promise<PastConversation | undefined> {
  const { size, mtimeMs } = await stat(path)
  let [line, firstDamaged, hasRow, hasReply] = [0, 0, false, false]
  let cwd: string | undefined
  let opening: string | undefined
  for await (const bytes of linesIn(path)) {
    const row = rowIn(bytes)
    line++
    if (row === damaged) firstDamaged ||= line
    else if (row) hasRow = true
    if (!row || row === damaged || row.isSidechain) continue
    cwd ??= row.cwd
    hasReply ||= row.type === 'assistant'
    if (opening === undefined || opening.startsWith('/')) opening = promptIn(row)?.text ?? opening
    if (hasReply && opening !== undefined) break
  }
  if (cwd === undefined || opening === undefined) {
    if (size > 0 && !hasRow) firstDamaged ||= 1
    if (firstDamaged) throw new Error(`Line ${firstDamaged} is not a row of a Claude Code transcript.`)
    return undefined
  }
  // Skips a transcript that holds only commands such as /clear or /login.
  if (!hasReply && opening.startsWith('/')) return undefined

  let [given, generated]: (string | undefined)[] = []
  for await (const bytes of linesIn(path, Math.max(0, size - tailBytes))) {
    const row = bytes.includes('Title"') && rowIn(bytes)
    if (row && row !== damaged) [given, generated] = [row.customTitle ?? given, row.aiTitle ?? generated]
  }
  return {
    sessionId: basename(path, '.jsonl'),
    title: given || generated,
    opening,
    cwd,
    updatedAt: Math.trunc(mtimeMs),
    events: () => pastEvents(path),
  }
}
