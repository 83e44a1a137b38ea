import { isAbsolute } from 'node:path'
import { replyKeys } from '#core/chat/document'
import { appendToReply } from '#core/chat/edits'
import { changesFooter } from '#core/chat/reply/footers'
import { isSecretFile } from '#core/permissions/secret-files'
import type { ChangedFile, TurnRecord } from '#core/protocol/chat-calls'
import { limits } from '#core/protocol/limits'
import { someOf } from '#core/text/lists'
import { messageOf } from '#core/text/message-of'
import { inBackground } from '../../base/log'
import { pacer } from '../../base/pacer'
import { displayPath, isInside } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { Hooks } from '../../chats/hooks'
import { lastReplyIn } from '../../chats/transcript'
import { nameOfHead } from '../../git/calls/head'
import type { NetChange } from '../../git/calls/net-changes'
import type { Version } from '../../git/calls/version'
import { diffOf, type FileDiff } from './diff-text'
import { keptTurnFile, nameOf, type KeptFile } from './kept-turns'
import type { ChangesNeeds } from './needs'
import { savePatch } from './patches'
import { secretsIn } from './secret-text'

interface Listing {
  changes: NonNullable<TurnRecord['changes']>
  footer: string
  notes: string[]
}

/** Lists what each turn's tool calls changed, and keeps what it takes to revert that. */
export function listingHooks(needs: ChangesNeeds): Hooks {
  return {
    turn: {
      async afterTurn(chat, turn) {
        try {
          const listing = await listTurn(needs, chat)
          const { from, to } = needs.callChanges.watch.recordingOf(chat.id)?.switched ?? {}
          if (from && to) turn.note(`The branch moved from ${nameOfHead(from)} to ${nameOfHead(to)}.`)
          if (!listing) return
          turn.record.changes = listing.changes
          turn.footer(listing.footer)
          for (const note of listing.notes) turn.note(note)
        } catch (error) {
          turn.note(`This turn's changes could not be listed: ${messageOf(error)}`)
        }
      },
    },
    view: {
      state: (chat) => ({
        warnings: chat.repository
          ? []
          : ['This folder is not a git repository, so only files that a tool names can be reverted.'],
      }),
    },
  }
}

/** Lists, under the reply that it cut short, what was changed before a bridge was killed. */
export function listInterruptedTurns(needs: ChangesNeeds): void {
  const { chats, isDone } = needs.callChanges.resume()
  async function list(chat: Chat): Promise<void> {
    await isDone
    const key = replyKeys(chat.file.document.headers()).findLast(Boolean)
    const record = chat.sidecar.turns.find((turn) => turn.key === key)
    // If the last turn has its list, these changes were made in the background, and the next turn lists them.
    if (!key || record?.changes) return
    const listing = await listTurn(needs, chat)
    const reply = lastReplyIn(chat.file.document)
    if (listing && reply) {
      chat.file.edit(appendToReply(chat.file.document, reply, `\n\n${listing.footer}`))
      const { changes } = listing
      chat.record({ key, outcome: 'failed', endedAt: Date.now(), failedTools: [], ...record, changes })
      await chat.file.save()
    }
    needs.callChanges.finish(chat)
  }
  for (const chat of chats)
    inBackground(
      "Listing an interrupted turn's changes",
      chat.inOrder(() => list(chat)),
    )
}

async function listTurn({ callChanges, dataFolder }: ChangesNeeds, chat: Chat): Promise<Listing | undefined> {
  const changes = await callChanges.ofTurn(chat)
  const { store } = callChanges.watch
  const recording = callChanges.watch.recordingOf(chat.id)
  if (!recording || changes.length === 0) return undefined
  const { root, switched } = recording

  const kept = changes.flatMap((change) => keptFilesOf(root, change))
  const inside = kept.map(nameOf).filter((path) => !isAbsolute(path))
  const ignored = await callChanges.ignoredAmong(chat, root, inside)
  const secrets = await secretsIn(store, await callChanges.secretFilesAround(chat), changes)
  const fromSecrets = new Set(
    changes.flatMap(({ path, readSecret }) =>
      readSecret || secrets.files.has(path) ? displayPath(root, path) : [],
    ),
  )
  const isPrivate = (path: string | undefined) =>
    path !== undefined &&
    (isSecretFile(path) || fromSecrets.has(path) || ignored.has(path) || isAbsolute(path))

  const [files, whole, shown, pace] = [[] as ChangedFile[], [] as string[], [] as string[], pacer()]
  let room = limits.diffedTurnBytes
  for (const file of kept) {
    await pace()
    const diff = diffOf(store, file, room > 0)
    room -= diff.text.length
    whole.push(diff.text)
    const isWithheld =
      isPrivate(file.before?.path) || isPrivate(file.after?.path) || secrets.showIn(diff.text)
    shown.push(isWithheld ? diff.bare : diff.text)
    files.push(listed(file, diff, ignored.has(nameOf(file))))
  }

  const bytesOf = (texts: string[]) => Buffer.from(texts.join(''), 'latin1')
  const patch = savePatch(chat.project.path, root, bytesOf(shown))
  const diff = store.keepBytes(bytesOf(whole))
  keptTurnFile(dataFolder, chat.projectId, patch).write({
    files: kept,
    endedAt: Date.now(),
    diff,
    root,
    switched,
  })

  const named = (has: (file: ChangedFile) => unknown) => someOf(files.filter(has).map(({ path }) => path))
  const [shared, unkept] = [named((file) => file.uncertain), named((file) => file.isNotKept)]
  const doubtful = someOf(kept.filter((file) => file.isFromBackground).map(nameOf))
  const notes = [
    doubtful && `Changed while a command ran in the background, by it or by you: ${doubtful}`,
    shared && `Another chat worked in this folder meanwhile, and may have changed: ${shared}`,
    unkept && `Too large to keep a copy of, so a revert leaves them: ${unkept}`,
  ].flatMap((note) => note || [])
  const paths = files.map(({ path }) => path)
  return { changes: { files, patch }, footer: changesFooter(paths, patch), notes }
}

/** A move into or out of the tree is a deletion and a new file. */
function keptFilesOf(root: string, change: NetChange): KeptFile[] {
  const { path, from = path, isFromCommand, isFromBackground, isShared, isMovedIn, isPartlyTheirs } = change
  const side = (at: string, version: Version | undefined) => {
    if (!version) return undefined
    const { mode, size, id, folderMode } = version
    return { path: displayPath(root, at), mode, size, id, folderMode }
  }
  const [before, after] = [side(from, change.before), side(path, change.after)]
  const isOneFile = from === path || (isInside(root, from) && isInside(root, path))
  const holds = change.holds && displayPath(root, change.holds)
  const sides = isOneFile ? [{ before, after, holds }] : [{ before }, { after, holds: before?.path }]
  return sides.map((each) => ({
    ...each,
    isFromCommand,
    isFromBackground,
    isShared,
    isMovedIn,
    isPartlyTheirs,
  }))
}

function listed(file: KeptFile, { lines }: FileDiff, isIgnored: boolean): ChangedFile {
  const { before, after } = file
  const from = before && after && before.path !== after.path ? before.path : undefined
  return {
    path: nameOf(file),
    from,
    change: !before ? 'added' : !after ? 'deleted' : from ? 'renamed' : 'modified',
    lines,
    uncertain: file.isShared,
    isIgnored: isIgnored || undefined,
    isNotKept: [before, after].some((side) => side && !side.id) || undefined,
  }
}
