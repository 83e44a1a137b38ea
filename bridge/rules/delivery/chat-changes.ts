import type { MapHeads } from '#core/map/map-heads'
import { limits } from '#core/protocol/limits'
import { checksOf } from '#core/rules/checks'
import { pathsOf } from '#core/rules/violations'
import { log } from '../../base/log'
import { displayPath, isInside } from '../../base/paths'
import type { CallChanges } from '../../chats/call-changes'
import type { Chat } from '../../chats/chat'
import type { KnownUse } from '../../chats/hooks'
import type { NetChange } from '../../git/calls/net-changes'
import { isFolder, isLink, type Version } from '../../git/calls/version'
import { isRepositoryRoot, treeHolding } from '../../projects/locate'
import type { FileChange } from '../checks/checker'
import { textOfBytes, tooLarge, type FileText } from '../checks/file-text'
import { isFileWrite } from './agent-rules'
import { followsCommands, mostChecked, type CommandChanges } from './command-changes'

/** What a chat's commands changed, in the form that the checks take. Ignored files are left out. */
export class ChangesToCheck {
  constructor(private readonly calls: CallChanges) {}

  /** Undefined for a tool that names its files. Those were checked before it ran. */
  async ofCommand(chat: Chat, use: KnownUse, heads: MapHeads): Promise<CommandChanges | undefined> {
    if (!use.canWrite || isFileWrite(use) || !followsCommands(heads)) return undefined
    const tree = treeHolding(chat.project.path, use.cwd ?? chat.cwd)
    if (!tree || !isRepositoryRoot(tree)) return undefined
    return this.#toCheck(chat, tree, heads, () => this.calls.ofCall(chat, use))
  }

  /** What the turn has made of these files, also by a command that ran in the background. */
  ofTurn(chat: Chat, tree: string, paths: string[], heads: MapHeads): Promise<CommandChanges> {
    const checked = new Set(paths.filter((path) => checksOf(heads).at(path).length > 0))
    const counts = (change: NetChange) => pathsOf(change).some((path) => checked.has(displayPath(tree, path)))
    return this.#toCheck(chat, tree, heads, async () =>
      checked.size > 0 ? (await this.calls.ofTurn(chat)).filter(counts) : [],
    )
  }

  async #toCheck(chat: Chat, tree: string, heads: MapHeads, find: () => Promise<NetChange[]>) {
    try {
      const inTree = (await find())
        .filter(({ path }) => isInside(tree, path))
        .map((change) => ({
          ...change,
          path: displayPath(tree, change.path),
          from: change.from && displayPath(tree, change.from),
        }))
      const ignored = await this.calls.ignoredAmong(
        chat,
        tree,
        inTree.map(({ path }) => path),
      )
      const changes = inTree.filter(({ path, from }) => from || !ignored.has(path))
      const index = checksOf(heads)
      const governed = changes.filter((change) => pathsOf(change).some((path) => index.at(path).length > 0))
      const checked = new Set(governed.length > mostChecked ? [] : governed)
      const files = changes.map((change): FileChange => {
        const { path, from, before, after } = change
        if (!checked.has(change)) return { path, from }
        return { path, from, before: before && this.#textOf(before), after: after && this.#textOf(after) }
      })
      return { tree, files }
    } catch (error) {
      log("Listing a command's changes failed", error)
      return { tree, files: [] }
    }
  }

  #textOf({ id, mode, size }: Version): FileText {
    if (isLink(mode) || isFolder(mode)) return {}
    if (!id) return size > limits.checkedFileBytes ? tooLarge : { problem: 'It could not be read.' }
    const { store } = this.calls.watch
    if (size <= limits.checkedFileBytes) return textOfBytes(store.read(id))
    const [start] = store.pieces(id)
    return start && typeof textOfBytes(start) === 'string' ? tooLarge : {}
  }
}
