import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { onTestFinished } from 'vitest'
import type { Prompt, SessionHost } from '../../bridge/agents/backend'
import { backends } from '../../bridge/agents/backends'
import type { Chat } from '../../bridge/chats/chat'
import { startChats, stopChats } from '../../bridge/chats/kernel'
import { send } from '../../bridge/chats/views/sending'
import { createParts } from '../../bridge/parts'
import { newId } from '../../core/map/new-records'
import type { Edit } from '../../core/map/records'
import { scratchTree, writeTree } from './scratch-tree'

/** A prompt that reached the fake agent, and what a test can do as that agent. */
export class FakeTurn {
  constructor(
    readonly prompt: Prompt,
    readonly host: SessionHost,
  ) {}

  end(text = 'Done.', outcome: 'done' | 'failed' = 'done'): void {
    this.host.event({ type: 'text', text })
    this.host.event({ type: 'turn-end', outcome, error: outcome === 'failed' ? text : undefined })
  }

  /** As a CLI does: the hook first, then the approval if the hook leaves it open. */
  async use(tool: string, input: Record<string, unknown>) {
    const use = { id: randomUUID(), calls: [{ tool, input }] }
    const { action, reason } = await this.host.beforeTool(use)
    if (action === 'ask') return this.host.approve(use, new AbortController().signal)
    return action === 'allow' ? { allowed: true } : { allowed: false, message: reason }
  }

  /** A Write, made again if it is held for its rules. */
  async write(path: string, content: string): Promise<void> {
    const use = { id: randomUUID(), calls: [{ tool: 'Write', input: { file_path: path, content } }] }
    const isAllowed = async () => (await this.host.beforeTool(use)).action === 'allow'
    const isHeld = !(await isAllowed())
    if (isHeld) this.host.event({ type: 'tools-answered' })
    if (isHeld && !(await isAllowed())) throw new Error(`${path} may not be written.`)
    writeTree('/', { [path]: content })
    await this.host.afterTool(use)
  }

  async call(tool: string, args: object) {
    const server = this.host.toolServers.find(({ name }) => name === 'vibing-nvim')!
    return JSON.parse(await server.call(tool, args))
  }
}

/** A bridge that listens nowhere, on a trusted project, with an agent that runs in the test. */
export function fakeBridge() {
  const root = scratchTree({ 'bin/fake': '', 'data/.keep': '', 'shop/a.txt': 'a' })
  chmodSync(join(root, 'bin/fake'), 0o755)
  const prompts = new PassThrough({ objectMode: true })
  const arriving = prompts[Symbol.asyncIterator]()
  const utilityRequests: string[] = []
  backends.push({
    ...backends[0],
    id: 'fake',
    answerOnce: async ({ text }) => (utilityRequests.push(text), 'A short answer'),
    start: (_launch, resume, _settings, host) => fakeSession(resume?.sessionId, host, prompts),
  })

  const { kernel, projects, environments, settings, rules, reviews, maps, mapWriter, topologies } =
    createParts(join(root, 'data'), '', true)
  const project = projects.trustFolder(join(root, 'shop'))
  environments.remember(project.path, { PATH: `${join(root, 'bin')}:/usr/bin:/bin`, HOME: root })
  startChats(kernel)
  onTestFinished(async () => {
    await stopChats(kernel)
    reviews.close()
    rules.close()
    topologies.close()
    backends.pop()
  })
  return {
    kernel,
    settings,
    rules,
    reviews,
    maps,
    utilityRequests,
    projectId: project.id,
    root: project.path,
    editMap: (edits: Edit[]) =>
      mapWriter.sync(project.id, {
        writer: `w${newId()}`,
        cursor: { epoch: '', seen: 0, taken: Number.MAX_SAFE_INTEGER },
        edits: edits.map((edit, at) => ({ ...edit, n: at + 1 })),
      }),
    newChat: () => kernel.chats.create(project.id, { fields: { agent: 'fake' } }),
    send: (chat: Chat, text: string) => send(chat, { messageId: randomUUID(), base: '', text }, kernel),
    nextTurn: async (): Promise<FakeTurn> => (await arriving.next()).value,
  }
}

function fakeSession(resumed: string | undefined, host: SessionHost, prompts: PassThrough) {
  const id = resumed ?? randomUUID()
  const ending = new AbortController()
  return {
    subagents: [],
    catalog: Promise.resolve({ models: [], commands: [], subagents: [] }),
    ended: once(ending.signal, 'abort'),
    send(prompt: Prompt) {
      host.event({ type: 'session', id })
      prompts.write(new FakeTurn({ ...prompt }, host))
    },
    setMode() {},
    interrupt: () => host.event({ type: 'turn-end', outcome: 'stopped' }),
    end: async () => ending.abort(),
  }
}

export async function until(chat: Chat, status: Chat['status']): Promise<void> {
  while (chat.status !== status) await once(chat, 'state')
}

/** The server `vibing-nvim`, with the tools of every feature. */
export function nvimToolServer() {
  const { features } = createParts(scratchTree(), '', true).kernel
  const chat = { backend: backends[0] } as Chat
  const servers = features.flatMap(({ launch }) => launch?.toolServers?.(() => chat) ?? [])
  return servers.find(({ name }) => name === 'vibing-nvim')!
}
