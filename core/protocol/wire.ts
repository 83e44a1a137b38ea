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

const pieceLength = 100_000
const moreFollows = '+'
const lastPiece = '.'

/** A page stalls for as long as it takes to decode a message, so a long frame reaches it as several. */
export function* piecesOf(frame: string): Generator<string> {
  let from = 0
  for (let to = pieceLength; to < frame.length; to += pieceLength) {
    // Half of a surrogate pair has no UTF-8.
    if (frame.codePointAt(to - 1)! > 0xffff) to--
    yield moreFollows + frame.slice(from, (from = to))
  }
  yield from === 0 ? frame : lastPiece + frame.slice(from)
}

export function joiningPieces(onFrame: (frame: string) => void): (message: string) => void {
  const pieces: string[] = []
  return (message) => {
    if (message[0] !== moreFollows && message[0] !== lastPiece) return onFrame(message)
    pieces.push(message.slice(1))
    if (message[0] === lastPiece) onFrame(pieces.splice(0).join(''))
  }
}

/** A browser's first message. The bridge handles nothing before it. */
export type Greeting = { token: string } | { code: string; label: string }

export interface Welcome {
  build: string
  /** Only after a pairing code was traded. */
  token?: string
}

export const closeCodes = { unpaired: 4001, badMessage: 4002 }
