import { appCalls, type AppCalls } from '#core/protocol/app-calls'
import type { ParamsOf, ResultOf } from '#core/protocol/call'
import { dispatcher, type Connection, type Handlers } from '../base/connection'
import type { Tool } from '../mcp/tool'
import type { Chat } from './chat'
import type { Command } from './command'
import type { Hooks } from './hooks'

/** All that a feature adds to chats. The kernel and the other features know nothing else of it. */
export interface Feature extends Hooks {
  commands?: Command[]
  /** For the chat's agent, on the server `vibing-nvim`. */
  tools?: Tool<Chat>[]
  /** Answers calls from the app, and the same calls from Neovim. */
  handlers?: Partial<Handlers<AppCalls>>
  /** Takes up what the last bridge left. */
  start?(): void
  /** The bridge is stopping, and the turns have not been stopped yet. */
  stop?(): unknown
}

/** Makes one of the app's calls from within the bridge, without importing the feature that answers it. */
export async function callFeature<Name extends keyof AppCalls>(
  features: Feature[],
  name: Name,
  params: ParamsOf<AppCalls[Name]>,
  emit: Connection['emit'],
): Promise<ResultOf<AppCalls[Name]>> {
  const handlers = features.find((feature) => feature.handlers?.[name])?.handlers ?? {}
  const result = await dispatcher(appCalls, handlers)(name, params, {
    emit,
    closed: new AbortController().signal,
  })
  return result as ResultOf<AppCalls[Name]>
}
