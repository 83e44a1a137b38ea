import type { Prompt } from './backend'

/** What follows a typed `/compact`; undefined for any other prompt. */
export function compactFocusIn({ text, typed }: Prompt): string | undefined {
  return typed ? /^\/compact(\s.*|)$/s.exec(text.trim())?.[1]?.trim() : undefined
}
