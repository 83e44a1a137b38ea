import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { confine } from '../../base/paths'

/** The chats in which vibing.nvim left a send waiting. Its list may have come with a clone, so it is only told of. */
export function leftByVibing(root: string): string[] {
  try {
    const text = new TextDecoder().decode(readFileSync(confine(root, '.vibing/pending-resume.json')))
    return Object.keys(z.record(z.string(), z.unknown()).parse(JSON.parse(text)))
  } catch {
    return []
  }
}
