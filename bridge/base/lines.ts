import type { Readable } from 'node:stream'

/**
 * Calls back with each line of a stream. Unlike `readline`, it splits on newlines alone,
 * since JSON may hold U+2028, and it destroys a stream whose line outgrows `longest`.
 */
export function onLines(stream: Readable, longest: number, listener: (line: string) => void): void {
  let partial = ''
  stream.setEncoding('utf8')
  stream.on('data', (chunk: string) => {
    const lines = chunk.split('\n')
    lines[0] = partial + lines[0]
    partial = lines.pop() ?? ''
    for (const line of lines) if (line !== '') listener(line)
    if (partial.length > longest) stream.destroy(new Error(`A line is longer than ${longest} characters.`))
  })
}
