import { mayWrite, type FileUse } from './parts'
import { readRequest } from './request'
import type { CallFolders, ToolCall } from './types'

export interface Effects {
  /** Real paths that the call names. For a shell command: redirects, and the operands of known programs. */
  reads: string[]
  writes: string[]
  runs: boolean
  /** False only for a call that is known not to write. */
  canWrite: boolean
}

export function effectsOf(call: ToolCall, place: CallFolders): Effects {
  const { key, kind, parts } = readRequest(call, place)
  const paths = (access: FileUse['access']) => {
    const files = parts
      .filter((part) => part.kind === 'file')
      .filter((file) => file.access === access && !file.guessed)
    return [...new Set(files.flatMap((file) => file.real ?? []))]
  }
  return {
    reads: paths('read'),
    writes: paths('write'),
    runs: kind === 'shell' || kind === 'code',
    // A skill's text can hold commands that the CLI runs as it loads it.
    canWrite: key === 'skill' || parts.some(mayWrite),
  }
}
