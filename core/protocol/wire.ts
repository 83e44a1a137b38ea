import { messageOf } from '../text/message-of'

// JSON turns an Error into `{}`, so its message travels as a string in birpc's `e` field.

export function encodeFrame(frame: { e?: unknown }): string {
  return JSON.stringify(frame.e === undefined ? frame : { ...frame, e: messageOf(frame.e) })
}

export function decodeFrame(text: string): object {
  const frame: unknown = JSON.parse(text)
  if (typeof frame !== 'object' || frame === null) throw new Error('A frame must be an object.')
  return 'e' in frame ? { ...frame, e: new Error(String(frame.e)) } : frame
}

/** A browser's first message. The bridge handles nothing before it. */
export type Greeting = { token: string } | { code: string; label: string }

export interface Welcome {
  build: string
  /** Only after a pairing code was traded. */
  token?: string
}

export const closeCodes = { unpaired: 4001, badMessage: 4002 }
