import type { ServerResponse } from 'node:http'

/** Strings are streamed one by one; a function holds the stream until its promise settles. */
type Chunks = (string | (() => Promise<unknown> | string))[]

/** One response of the scripted model. Tools go by Claude's names. */
export interface Step {
  thinking?: string | Chunks
  text?: string | Chunks
  tools?: { name: string; input: Record<string, unknown> }[]
  error?: { status: number; message: string; type?: string; headers?: Record<string, string> }
  /** Refuses as a subscription's usage limit does. The time is in Unix seconds. */
  limit?: { resetsAt: number }
  /** Of a response that succeeds, such as those that tell how much of a limit is used. */
  headers?: Record<string, string>
  /** What the provider made itself, in its own shapes, ahead of the text. */
  made?: object[]
  /** Claude's model stops as a safeguard makes it. */
  isRefusal?: boolean
  inputTokens?: number
  /** See `cut`. */
  isCut?: boolean
}

export const say = (...text: Chunks): Step => ({ text })
export const use = (name: string, input: Record<string, unknown>): Step => ({ tools: [{ name, input }] })

export const think = (...thinking: Chunks): Step => ({ thinking })

/** Codex's `apply_patch`, given the lines between `*** Begin Patch` and `*** End Patch`. */
export const patch = (text: string): Step => use('apply_patch', { lines: text.split('\n') })

/** One response that does all of these. Its calls are parallel, for the CLI to run as it sees fit. */
export function together(...steps: Step[]): Step {
  const tools = steps.flatMap((step) => step.tools ?? [])
  return Object.assign({}, ...steps, tools.length > 0 && { tools })
}

/**
 * The connection breaks in the response's last part: after its thinking or text, or halfway through its last
 * call. A script gives such a response once; a CLI that tries again gets the next one.
 */
export const cut = (step: Step): Step => ({ ...step, isCut: true })

/** Holds a stream until `open` is called. `reached` settles once the stream is waiting. */
export function gate() {
  let open!: () => void
  let arrive!: () => void
  const opened = new Promise<void>((resolve) => (open = resolve))
  const reached = new Promise<void>((resolve) => (arrive = resolve))
  const wait = () => {
    arrive()
    return opened
  }
  return { open, reached, wait }
}

export async function* chunksOf(text: string | Chunks): AsyncGenerator<string> {
  for (const part of typeof text === 'string' ? [text] : text) {
    const chunk = typeof part === 'string' ? part : await part()
    if (typeof chunk === 'string') yield chunk
  }
}

/** Sends what was written, then closes the connection with the response unfinished. */
export const breakOff = (response: ServerResponse) => void response.write('', () => response.destroy())

export const firstHalf = (text: string) => text.slice(0, text.length / 2)

/** A request to the model, in the terms that both providers share. */
export interface ModelRequest {
  body: any
  /** The whole request as JSON text. */
  raw: string
  /** The text of the newest message from the user. */
  prompt: string
  /** The results of the tools used since then, oldest first. */
  toolResults: string[]
  /** How many responses the model has given since then. */
  responsesSoFar: number
}
