import { resolve } from 'node:path'
import { isCompactCommand } from '#core/chat/commands/slash'
import { titleOfChat } from '#core/chat/titles'
import { checksOf, isAboutFiles } from '#core/rules/checks'
import { mainAgent } from '#core/rules/memory'
import { receiptFooter } from '#core/rules/receipt'
import { pathsOf, type Violation } from '#core/rules/violations'
import type { ToolUse } from '../../agents/backend'
import type { Chat } from '../../chats/chat'
import type { Hooks, KnownUse } from '../../chats/hooks'
import type { Needs } from '../../chats/kernel'
import type { Turn } from '../../chats/turn'
import { inBackground } from '../../base/log'
import type { SpecMaps } from '../../map/spec-maps'
import { reviewFile } from '../review/waiting'
import type { Rules } from '../rules'
import { AgentRules, isFileWrite, longestTask } from './agent-rules'
import { ChangesToCheck } from './chat-changes'
import { ChatLedgers } from './chat-ledgers'
import { ChatTurnEnd } from './chat-turn-end'
import { memoryEntryOf } from './delivery'
import { forgetHeldWrites, HeldWrites } from './held-writes'
import { projectFiles } from './project-paths'
import { ReceiptBuilder } from './receipt-builder'
import { UsageLog } from './usage-log'

type Parts = Needs<'dataFolder' | 'settings' | 'callChanges' | 'chats'> & { maps: SpecMaps; rules: Rules }

/** Hands a chat's agents their rules, holds them to the checks, and writes each turn's receipt. */
export function rulesFeature(parts: Parts): Hooks {
  const { dataFolder, maps, settings } = parts
  const { checker } = parts.rules
  const ledgers = new ChatLedgers(dataFolder)
  const turnEnd = new ChatTurnEnd(parts.rules.passes, parts.callChanges)
  const receipts = new WeakMap<Turn, ReceiptBuilder>()
  /** Each chat's last two messages, which suggestions are ranked by. The last alone may be just "go on". */
  const tasks = new WeakMap<Chat, string[]>()
  const commands = new ChangesToCheck(parts.callChanges)

  function receiptOf({ turn }: Chat): ReceiptBuilder | undefined {
    if (turn && !receipts.has(turn)) receipts.set(turn, new ReceiptBuilder())
    return turn && receipts.get(turn)
  }

  function heldWritesOf(chat: Chat, { subagentId = mainAgent, cwd = chat.cwd }: ToolUse) {
    const { folder } = ledgers.of(chat)
    return folder && chat.backend.supports.replacedWrites
      ? new HeldWrites(folder, subagentId, cwd)
      : undefined
  }

  /** Undefined for a project with no map, so that its turns do none of this work. */
  function rulesOf(chat: Chat, use?: KnownUse) {
    const map = maps.of(chat.projectId)
    if (map.revision === 0) return undefined
    const [agent, { backend }] = [use?.subagentId ?? mainAgent, chat]
    const rules = new AgentRules({
      map,
      agent,
      checker,
      driftFile: reviewFile(dataFolder, chat.projectId, 'drift'),
      ledger: ledgers.of(chat),
      projectRoot: chat.project.path,
      cwd: use?.cwd ?? chat.cwd,
      budget: settings.get('rules.token_budget'),
      // Leaves room for a line that other features may add to the same result.
      toolRoom: backend.longestToolContext - 200,
      heldWrites: use && heldWritesOf(chat, use),
      usage: new UsageLog(dataFolder, chat.projectId),
      task: tasks.get(chat)?.join('\n') ?? '',
      filesLoadedOnRead: (folders) => backend.filesLoadedOnRead?.(chat.cwd, folders, settings) ?? [],
      told: (nodes) => receiptOf(chat)?.told(agent, nodes),
    })
    return { rules, heads: map.heads }
  }

  function blameTurn(chat: Chat, tree: string, violations: Violation[]): void {
    const turn = chat.turn?.record ?? chat.sidecar.turns.at(-1)
    if (!turn) return
    const chatName = titleOfChat(parts.chats.summarize(chat.stored))
    const cause = { chatId: chat.id, chatName, turn: turn.key }
    parts.rules.causedDrift(chat.projectId, tree, violations, cause)
  }

  return {
    turn: {
      context(chat, { message }) {
        if (message && isCompactCommand(message.text)) return undefined
        const text = message?.prompt ?? message?.text ?? ''
        tasks.set(chat, [...(tasks.get(chat) ?? []), text.slice(0, longestTask)].slice(-2))
        const { heads } = rulesOf(chat) ?? {}
        if (heads && checksOf(heads).rules.some(({ checks }) => checks.some(isAboutFiles)))
          inBackground('Starting the checks', checker.warm(chat.project.path))
        return () => rulesOf(chat)?.rules.withPrompt(text)
      },

      event(chat, event) {
        if (event.type === 'session') return ledgers.named(chat, event.id)
        const entry = memoryEntryOf(event)
        if (entry) ledgers.of(chat).note(entry)
      },

      async afterTurn(chat, turn, { outcome }) {
        const { rules, heads } = rulesOf(chat) ?? {}
        if (!rules || !heads) return undefined
        forgetHeldWrites(ledgers.of(chat).folder)
        const root = chat.repository ?? chat.cwd
        const listed = turn.record.changes?.files.filter(({ isIgnored }) => !isIgnored) ?? []
        const changed = listed.flatMap((change) =>
          projectFiles(chat.project.path, [resolve(root, change.path)]).map(({ tree, path }) => ({
            ...change,
            tree,
            path,
          })),
        )
        const own = changed.filter(({ uncertain }) => !uncertain).flatMap(pathsOf)
        const broken = await rules.violationsIn(await commands.ofTurn(chat, root, own, heads))
        if (changed.length > 0) blameTurn(chat, root, broken)
        const atEnd =
          outcome === 'done' ? await turnEnd.check(chat, turn, maps.of(chat.projectId), changed) : undefined
        const failed = atEnd?.commands.filter((each) => each.outcome === 'failed' && !each.failedBefore) ?? []
        const leftAtEnd = atEnd && !atEnd.request ? [...atEnd.left, ...failed] : []
        new UsageLog(dataFolder, chat.projectId).count('broken', [...broken, ...leftAtEnd])
        const receipt = receiptOf(chat)?.receipt(
          heads,
          changed,
          [...broken, ...(atEnd?.left ?? [])],
          rules.delivery,
          ledgers.of(chat).memory,
        )
        if (!receipt) return atEnd?.request
        if (atEnd?.commands.length) receipt.commands = atEnd.commands
        turn.record.receipt = receipt
        turn.footer(receiptFooter(receipt))
        return atEnd?.request
      },
    },

    view: { state: (chat) => ({ checking: turnEnd.runningIn(chat) }) },

    tool: {
      replace: (chat, use) => heldWritesOf(chat, use)?.restore(use.calls),

      async guard(chat, use) {
        const { rules } = rulesOf(chat, use) ?? {}
        const verdict = await rules?.before(use)
        return verdict?.refusal || isFileWrite(use) ? verdict : { context: rules?.forReading(use) }
      },

      async afterRun(chat, use) {
        const { rules, heads } = rulesOf(chat, use) ?? {}
        if (!rules || !heads) return undefined
        const changes = await commands.ofCommand(chat, use, heads)
        const written = changes?.files ?? projectFiles(chat.project.path, use.writes)
        receiptOf(chat)?.changed(heads, written.flatMap(pathsOf), rules.delivery)
        const { context, violations } = await rules.after([use], changes)
        if (changes && violations.length > 0) blameTurn(chat, changes.tree, violations)
        return context
      },
    },
  }
}
