import { readFileSync } from 'node:fs'
import { extname } from 'node:path'
import type { ContentBlock } from '@agentclientprotocol/sdk/unstable'
import type { Prompt, TurnSettings } from '../backend'
import { planModeNote } from './chat-tools'

export const textBlock = (text: string): ContentBlock => ({ type: 'text', text })

export function blocksOf({ text, context, imagePaths }: Prompt, { mode }: TurnSettings): ContentBlock[] {
  const notes = mode === 'plan' ? [...context, planModeNote] : context
  // An agent's own commands run shell lines and change its permissions with no call. Text in front disarms them.
  const lead =
    notes.length > 0 ? `<context>\n${notes.join('\n\n')}\n</context>` : /^\s*\//.test(text) ? 'Message:' : ''
  const images = imagePaths.map((path): ContentBlock => ({
    type: 'image',
    mimeType: `image/${extname(path).slice(1)}`,
    data: readFileSync(path, 'base64'),
  }))
  return [...[lead && `${lead}\n\n`, text].filter(Boolean).map(textBlock), ...images]
}
