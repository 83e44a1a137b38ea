import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { messageOf } from '#core/text/message-of'
import type { History, HistoryPlace } from '../history'
import { damaged, jsonIn, linesIn } from '../transcript-lines'
import { AppServer, clientName, unattended } from './app-server'
import { withoutServers } from './mcp-servers'
import { Configuration, Opened } from './messages'
import { paged } from './paged'
import { pastEvents } from './past-events'

const text = z.string()
const Thread = z.object({
  id: text,
  name: text.nullish(),
  preview: text,
  cwd: text,
  updatedAt: z.number(),
  originator: text.nullish(),
})
const Start = z.object({
  type: z.literal('session_meta'),
  // A subagent's source is an object.
  payload: z.object({ cwd: text, originator: text.optional(), source: z.unknown().optional() }),
})

// By default Codex leaves out `exec` threads, and those of other providers.
const everyThread = { sourceKinds: ['cli', 'vscode', 'exec', 'appServer'], modelProviders: [], limit: 100 }
const quiet = ['features.apps=false', 'features.hooks=false', 'features.plugins=false']

/** `sessions` is the folder of Codex's transcripts. They are read through Codex, which keeps part of them elsewhere. */
export function codexHistory(place: HistoryPlace, sessions: string): History {
  let started: AppServer | undefined
  return {
    async *list() {
      if (!existsSync(sessions)) return
      const start = { executable: place.executable(), cwd: dirname(sessions), environment: place.environment }
      const server = (started = new AppServer(start, quiet, unattended))
      await server.greet()

      const listed = new Set<string>()
      for await (const thread of paged(server, 'thread/list', everyThread, Thread)) {
        // A reverted thread is listed once for each of its files.
        if (listed.has(thread.id)) continue
        listed.add(thread.id)
        if (thread.originator === clientName || !place.isInProject(thread.cwd)) continue
        yield {
          sessionId: thread.id,
          title: thread.name ?? undefined,
          opening: thread.preview,
          cwd: thread.cwd,
          updatedAt: thread.updatedAt * 1000,
          async *events() {
            let isEmpty = true
            for await (const event of pastEvents(server, thread.id)) {
              isEmpty = false
              yield event
            }
            if (!isEmpty) return
            await makeCodexRead(server, thread.id, start.cwd)
            yield* pastEvents(server, thread.id)
          },
        }
      }

      // Codex passes over a damaged transcript in silence.
      for (const name of await readdir(sessions, { recursive: true })) {
        const id = /rollout-.{19}-([\da-f-]{36}).*\.jsonl$/.exec(name)?.[1]
        const path = join(sessions, name)
        const problem = id && !listed.has(id) && (await problemOf(path, place).catch(messageOf))
        if (problem) yield { path, problem }
      }
    },
    close: async () => started?.end(),
  }
}

/**
 * Codex lists no turns for a transcript that is not in its database, such as one from another computer. A throwaway
 * fork makes it read the file.
 */
async function makeCodexRead(server: AppServer, threadId: string, cwd: string): Promise<void> {
  const { mcp_servers } = Configuration.parse(await server.request('config/read', { cwd })).config
  const opened = await server.request('thread/fork', {
    threadId,
    cwd,
    ephemeral: true,
    excludeTurns: true,
    sandbox: 'read-only',
    config: { mcp_servers: withoutServers(Object.keys(mcp_servers)) },
  })
  await server.request('thread/unsubscribe', { threadId: Opened.parse(opened).thread.id })
}

/** Undefined for a transcript that is not the project's, or in which nothing was said. */
async function problemOf(path: string, place: HistoryPlace): Promise<string | undefined> {
  let [line, hasMessage] = [0, false]
  for await (const bytes of linesIn(path)) {
    const json = jsonIn(bytes)
    if (++line === 1) {
      const start = Start.safeParse(json).data?.payload
      if (!start) return 'Line 1 is not the start of a Codex transcript, so its project is not known.'
      const isOurs = start.originator === clientName
      if (typeof start.source === 'object' || isOurs || !place.isInProject(start.cwd)) break
    }
    if (json === damaged) return `Line ${line} is not a row of a Codex transcript.`
    hasMessage ||= bytes.includes('"UserMessage"') || bytes.includes('"user_message"')
  }
  return hasMessage
    ? 'Codex does not accept this transcript. Another program may have changed it.'
    : undefined
}
