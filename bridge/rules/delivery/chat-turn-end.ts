import type { ChangedFile } from '#core/protocol/chat-calls'
import { outputLines } from '#core/rules/command-output'
import type { RunningCheck } from '#core/rules/passes'
import { pathsOf } from '#core/rules/violations'
import { displayPath } from '../../base/paths'
import type { CallChanges } from '../../chats/call-changes'
import type { Chat } from '../../chats/chat'
import type { Turn } from '../../chats/turn'
import { isLink } from '../../git/calls/version'
import type { SpecMap } from '../../map/spec-map'
import { treeHolding } from '../../projects/locate'
import type { EarlierFiles } from '../passes/earlier-tree'
import type { Passes, PassRequest } from '../passes/passes'
import { checkTurnEnd } from './turn-end'

/** What the agent changed for this message before it was sent back to work. */
interface EarlierRounds {
  changed: string[]
  earlier: EarlierFiles | undefined
}

const [shownLines, shownCharacters] = [10, 8000]
const mostEarlierBytes = 100_000_000
const yes = 'Run it, now and from here on'

/** Runs the checks of a turn's end in a chat: asks before a new command, and shows the one that runs. */
export class ChatTurnEnd {
  readonly #earlierRounds = new WeakMap<Chat, EarlierRounds>()
  readonly #running = new WeakMap<Chat, RunningCheck>()
  /** The commands that the person said no to in a chat. */
  readonly #declined = new WeakMap<Chat, Set<string>>()

  constructor(
    private readonly passes: Passes,
    private readonly calls: CallChanges,
  ) {}

  runningIn(chat: Chat): RunningCheck | undefined {
    const running = this.#running.get(chat)
    return running && { ...running, output: outputLines(running.output).slice(-shownLines).join('\n') }
  }

  /** Of the turn's `files`, those in the chat's own tree count. */
  async check(chat: Chat, turn: Turn, map: SpecMap, files: (ChangedFile & { tree: string })[]) {
    const tree = treeHolding(chat.project.path, chat.cwd) ?? chat.project.path
    const own = files.filter((file) => file.tree === tree && !file.uncertain).flatMap(pathsOf)
    const earlierRounds = turn.timesSentBack > 0 ? this.#earlierRounds.get(chat) : undefined
    this.#earlierRounds.delete(chat)
    const changed = [...new Set([...(earlierRounds?.changed ?? []), ...own])]
    const earlier = async () => {
      const now = await this.#beforeTurn(chat, tree, new Set(own))
      return earlierRounds ? now && earlierRounds.earlier && new Map([...now, ...earlierRounds.earlier]) : now
    }
    const onOutput = (text: string, command: string) => {
      const before = text === '' ? '' : (this.#running.get(chat)?.output ?? '')
      this.#running.set(chat, { command, output: (before + text).slice(-shownCharacters) })
      chat.progressed()
    }
    const request = { projectId: chat.projectId, tree, changed, signal: turn.stopped, onOutput }
    try {
      await this.#askAboutNew(chat, turn, request)
      const sentBack = {
        timesSentBack: earlierRounds ? turn.timesSentBack : 0,
        hasDeclined: !!earlierRounds && own.length === 0,
      }
      const found = await checkTurnEnd(map, this.passes, { ...request, ...sentBack, earlier })
      // Kept even if these checks passed, since another feature may send the agent back.
      if (changed.length > 0 && (found.request || earlierRounds))
        this.#earlierRounds.set(chat, { changed, earlier: await earlier() })
      return found
    } finally {
      if (this.#running.delete(chat)) chat.changed()
    }
  }

  /** These files as they were before the turn. Undefined if any of them was not kept. */
  async #beforeTurn(chat: Chat, tree: string, paths: Set<string>): Promise<EarlierFiles | undefined> {
    const earlier: EarlierFiles = new Map()
    let room = mostEarlierBytes
    for (const change of await this.calls.ofTurn(chat)) {
      const [path, from] = [displayPath(tree, change.path), displayPath(tree, change.from ?? change.path)]
      const { before } = change
      if (!paths.has(path)) continue
      if (!earlier.has(path)) earlier.set(path, undefined)
      if (!before) continue
      if (!before.id || isLink(before.mode) || !paths.has(from) || (room -= before.size) < 0) return undefined
      earlier.set(from, { bytes: this.calls.watch.store.read(before.id), mode: before.mode })
    }
    return earlier
  }

  async #askAboutNew(chat: Chat, turn: Turn, request: PassRequest): Promise<void> {
    const declined = this.#declined.get(chat) ?? new Set<string>()
    this.#declined.set(chat, declined)
    const asked = new Map(this.passes.unaccepted(request).map((due) => [due.command, due.ruleName]))
    for (const [command, ruleName] of asked) {
      if (declined.has(command)) continue
      const options = [
        { label: 'Not in this chat' },
        { label: yes, description: "It runs the project's code unasked, as an agent left it." },
      ]
      const question = `The rule "${ruleName}" demands a command that you have not accepted yet: ${command}`
      const answer = await chat.asks.ask(
        { kind: 'question', questions: [{ question, options }] },
        turn.stopped,
      )
      if (answer && 'answers' in answer && answer.answers[0] === yes)
        this.passes.accept(chat.projectId, [command])
      else if (answer) declined.add(command)
    }
  }
}
