import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { AgentEvent, TurnEnd } from '#core/chat/reply/events'
import { isCompactCommand } from '#core/chat/commands/slash'
import type { PastEvent } from '../history'
import { damaged } from '../transcript-lines'
import { currentBranch, promptIn, textIn, type Row } from './transcript'
import { Translator } from './translator'

const StartedSubagent = z.object({ agentId: z.string().regex(/^[\w-]+$/) })

/** A transcript as the events that its turns would have given live. */
export async function* pastEvents(path: string): AsyncGenerator<PastEvent> {
  const read = rowReader()
  let turn: TurnEnd | undefined
  let [hasBegun, wasDamaged] = [false, false]
  function* endTurn(): Generator<PastEvent> {
    if (turn) yield { type: 'turn-end', ...turn }
    turn = undefined
  }

  for await (const row of commandBeforeCompaction(currentBranch(path))) {
    if (row === damaged) {
      if (!wasDamaged)
        yield { type: 'notice', text: 'A part of the transcript is damaged, and was left out.' }
      wasDamaged = true
      continue
    }
    const at = Date.parse(row.timestamp ?? '') || undefined
    const [prompt, said] = [promptIn(row), textIn(row.message?.content)]
    if (prompt) {
      if (row.type === 'user') yield* endTurn()
      yield { type: 'message', ...prompt, at }
      hasBegun = true
    } else if (row.isCompactSummary) {
      turn = { outcome: 'done', resumePoint: row.uuid }
      yield { type: 'compacted', at }
      // A fork begins at its last compaction, so this summary is all that it has of earlier turns.
      if (!hasBegun) yield* [{ type: 'text', text: said }, { type: 'block-end' }]
    } else if (row.isApiErrorMessage) turn = { ...turn, outcome: 'failed', error: said }
    else if (row.type === 'user' && said.startsWith('[Request interrupted'))
      turn = { ...turn, outcome: 'stopped' }
    else {
      if (row.type === 'assistant') turn = { outcome: 'done', resumePoint: row.uuid }
      yield* subagentEvents(path, row)
      for (const event of read(row)) yield { ...event, at }
    }
  }
  yield* endTurn()
}

/** The CLI writes a typed `/compact` below the summary that it led to. */
async function* commandBeforeCompaction(
  rows: AsyncIterable<Row | typeof damaged>,
): AsyncGenerator<Row | typeof damaged> {
  const held: Row[] = []
  for await (const row of rows) {
    if (row !== damaged && (row.isCompactSummary || (held.length > 0 && row.isMeta))) held.push(row)
    else if (held.length > 0 && row !== damaged && isCompactCommand(promptIn(row)?.text ?? ''))
      yield* [row, ...held.splice(0)]
    else yield* [...held.splice(0), row]
  }
  yield* held
}

/** What the subagent whose call this row answers said and did. */
async function* subagentEvents(
  transcript: string,
  { toolUseResult, message }: Row,
): AsyncGenerator<PastEvent> {
  const id = toolUseResult === undefined ? undefined : StartedSubagent.safeParse(toolUseResult).data?.agentId
  const path = id && join(transcript.replace(/\.jsonl$/, ''), `subagents/agent-${id}.jsonl`)
  if (!path || !existsSync(path)) return
  const read = rowReader(message?.content[0]?.tool_use_id)
  for await (const row of currentBranch(path, true)) if (row !== damaged) yield* read(row)
}

/** Rows hold the same messages as the live stream. */
function rowReader(parent_tool_use_id?: string): (row: Row) => AgentEvent[] {
  const events: AgentEvent[] = []
  const translator = new Translator((event) => events.push(event))
  translator.beginTurn()
  return ({ type, message, toolUseResult }) => {
    const { id = '', content = [] } = message ?? {}
    for (const { thinking } of parent_tool_use_id ? [] : content)
      if (thinking) events.push({ type: 'thinking', text: thinking }, { type: 'block-end' })
    if (type === 'assistant') translator.read({ type, parent_tool_use_id, message: { id, content } })
    if (type === 'user') translator.read({ type, message: { content }, tool_use_result: toolUseResult })
    return events.splice(0)
  }
}
