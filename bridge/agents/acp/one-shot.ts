import type { TurnEnd } from '#core/chat/reply/events'
import type { Launch, OneShot, CliInFolder, SessionHost } from '../backend'
import { failureOf } from './failures'
import type { Profile } from './profile'
import { AcpSession } from './session'

const noTools = 'There are no tools here. Answer in text.'

function startAlone(profile: Profile, place: CliInFolder, instructions: string, event: SessionHost['event']) {
  const launch: Launch = {
    ...place,
    dataFolder: '',
    projectRoot: place.cwd,
    instructions,
    plugins: [],
    allowedUnseen: [],
    canSearchByShell: false,
    options: { isOneShot: true },
  }
  const refuse = async () => ({ allowed: false as const, message: noTools })
  return new AcpSession(profile, launch, undefined, {
    toolServers: [],
    event,
    beforeTool: async () => ({ action: 'deny', by: 'default', reason: noTools }),
    approve: refuse,
    approvePlan: refuse,
    afterTool: async () => undefined,
    askQuestions: async () => undefined,
    trace() {},
  })
}

export async function answerOnce(profile: Profile, request: OneShot): Promise<string> {
  const { model, effort, instructions, text, signal, ...place } = request
  signal?.throwIfAborted()
  let answer = ''
  let sessionId: string | undefined
  let onEnd!: (end: TurnEnd) => void
  const ended = new Promise<TurnEnd>((resolve) => (onEnd = resolve))
  const session = startAlone(profile, place, instructions, (event) => {
    if (event.type === 'session') sessionId = event.id
    else if (event.type === 'text') answer += event.text
    else if (event.type === 'tool-start') answer = ''
    else if (event.type === 'turn-end') onEnd(event)
  })
  session.catalog.catch(() => {})
  const stop = () => session.interrupt()
  signal?.addEventListener('abort', stop)
  try {
    const prompt = { id: '', text, typed: false, context: [], imagePaths: [] }
    session.send(prompt, { model, effort, mode: 'dontAsk', unreadable: [] })
    const { outcome, error } = await ended
    if (outcome !== 'done') throw new Error(error ?? 'It was stopped.')
    return answer.trim()
  } finally {
    signal?.removeEventListener('abort', stop)
    await session.end()
    if (sessionId) profile.forget?.(sessionId, place.environment)
  }
}

/** An agent with no login refuses to open a session. */
export async function checkLogin(profile: Profile, place: CliInFolder): Promise<void> {
  const session = startAlone(profile, place, '', () => {})
  try {
    await session.catalog
  } catch (error) {
    throw new Error(failureOf(profile, error).error, { cause: error })
  } finally {
    await session.end()
  }
}
