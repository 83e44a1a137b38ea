import type { HookedCall } from '../acp/profile'

const within = (tag: string, text: string) => RegExp(`<${tag}>\n([^]*?)\n</${tag}>$`, 'm').exec(text)?.[1]

/** A result without the tags that are meant for the model. */
export function shownResult({ tool }: HookedCall, output: string): string {
  switch (tool) {
    case 'read':
      return within('content', output)?.replace(/^(\d+): ?/gm, '$1\t') ?? within('entries', output) ?? output
    case 'task':
      return within('task_result', output) ?? output
    case 'grep':
      return asPlaces(output)
    default:
      return output
  }
}

/** Each match as `path:line:text`, which can be followed. */
function asPlaces(output: string): string {
  let path = ''
  return output
    .split('\n')
    .flatMap((line) => {
      const [, number, text] = /^ {2}Line (\d+): (.*)/.exec(line) ?? []
      if (number) return `${path}${number}:${text}`
      if (!/^\/.*:$/.test(line)) return line || []
      path = line
      return []
    })
    .join('\n')
}
