import { randomUUID } from 'node:crypto'
import { readdirSync, rmSync, statSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { changesFooter } from '#core/chat/reply/footers'
import type { TurnRecord } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import { log } from '../../base/log'
import { Git } from '../../git/git'
import { Snapshots } from '../../git/snapshots'
import { isInside } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import type { WithVerdicts } from './needs'
import type { Hooks } from '../../chats/hooks'
import { foldersIn, packing } from './folders'
import { savePatch } from './patches'
import { Recording } from './recording'

const dayMs = 86_400_000

/** Lists what each turn changed, from git snapshots, so that shell commands and formatters count too. */
export function listingHooks({ dataFolder, environments, settings, chats }: WithVerdicts): Hooks {
  const { scratch, kept, reverts } = foldersIn(dataFolder)
  const trees = new Map<string, Snapshots>()
  const recordings = new Map<Chat, Recording>()

  /** The scratch objects only save work, and would otherwise grow for ever. */
  function tidy(): void {
    if (recordings.size + packing.size === 0) {
      trees.clear()
      rmSync(scratch, { recursive: true, force: true })
    }
    const entriesOf = (folder: string) =>
      existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
    for (const folder of [kept, reverts].flatMap(entriesOf)) {
      const age = Date.now() - statSync(folder).mtimeMs
      if (age > settings.get('diff.keep_days') * dayMs) rmSync(folder, { recursive: true, force: true })
    }
  }
  tidy()
  setInterval(tidy, dayMs).unref()

  async function recordingOf(chat: Chat): Promise<Recording> {
    const environment = await environments.of(chat.project.path)
    const open = recordings.get(chat)
    if (open) return open
    const tree = chat.repository
    if (tree && !trees.has(tree)) trees.set(tree, new Snapshots(tree, scratch, environment))
    const recording = new Recording(tree ?? chat.cwd, tree ? trees.get(tree) : undefined)
    for (const other of recordings.values()) {
      if (other.root !== recording.root) continue
      other.overlapping.add(recording)
      recording.overlapping.add(other)
    }
    recordings.set(chat, recording)
    return recording
  }

  async function changesIn(chat: Chat, recording: Recording): Promise<NonNullable<TurnRecord['changes']>> {
    const { snapshots, root } = recording
    const named = [...recording.named.keys()].filter(
      (path) => isInside(root, path) && !isInside(join(root, '.vibing'), path),
    )
    const before = await recording.before
    if (!snapshots || !before || !chat.project.trusted) return { files: recording.namedFiles(named) }

    const touched = recording.namedFiles(named).map(({ path }) => path)
    if (!recording.ranCommands && touched.length === 0) return { files: [] }
    const only = recording.ranCommands ? undefined : touched
    const {
      all,
      chosen: own,
      patch,
    } = await snapshots.since(before, only, (changes) => recording.own(changes))
    const seen = new Set(
      all.flatMap(({ path, from }) => [path, from ?? path]).map((path) => join(root, path)),
    )
    const ignored = await ignoredAmong(
      chat,
      root,
      named.filter((path) => !seen.has(path)),
    )
    const files = [
      ...own.map((change) => recording.listed(change)),
      ...recording.namedFiles(ignored).map((file) => ({ ...file, isIgnored: true })),
    ]
    if (own.length === 0) return { files }

    const snapshot = randomUUID()
    const packed = snapshots.keep(own, join(kept, snapshot))
    packing.set(
      snapshot,
      packed
        .catch((error: unknown) => log("A turn's files were not kept", error))
        .finally(() => packing.delete(snapshot)),
    )
    return { files, snapshot, patch: savePatch(chat.project.path, root, patch) }
  }

  async function ignoredAmong(chat: Chat, root: string, paths: string[]): Promise<string[]> {
    if (paths.length === 0) return []
    const git = new Git(root, await environments.of(chat.project.path))
    const listed = await git.text(['check-ignore', '-z', '--stdin'], {
      input: paths.join('\0'),
      okCodes: [1, 128],
    })
    return listed.split('\0').filter(Boolean)
  }

  chats.on('filesChanged', (paths = []) => {
    for (const recording of recordings.values()) for (const path of paths) recording.reverted.add(path)
  })

  return {
    tool: {
      async beforeRun(chat, use) {
        if (!use.canWrite) return
        const recording = await recordingOf(chat)
        recording.note(use)
        await recording.isReady
      },
    },
    turn: {
      async afterTurn(chat, turn) {
        const recording = recordings.get(chat)
        if (!recording) return
        try {
          const changes = await changesIn(chat, recording)
          if (changes.files.length === 0) return
          turn.record.changes = changes
          turn.footer(
            changesFooter(
              changes.files.map(({ path }) => path),
              changes.patch,
            ),
          )
          const shared = changes.files.filter(({ uncertain }) => uncertain).map(({ path }) => path)
          if (shared.length > 0)
            turn.note(
              `Another chat worked in this folder meanwhile, and may have changed: ${shared.slice(0, 10).join(', ')}`,
            )
        } catch (error) {
          turn.note(`This turn's changes could not be listed: ${messageOf(error)}`)
        } finally {
          recordings.delete(chat)
          recording.overlapping.clear()
        }
      },
    },
    view: {
      state: (chat) => ({
        warnings: chat.repository
          ? []
          : ['Diffs are off: this folder is not a git repository. Run "git init" to get them.'],
      }),
    },
  }
}
