import { readFileSync } from 'node:fs'
import { extname } from 'node:path'
import type { ContentBlock } from '@agentclientprotocol/sdk/unstable'
import type { Prompt, TurnSettings } from '../backend'
import { planModeNote } from './chat-tools'

export const textBlock = (text: string): ContentBlock => ({ type: 'text', text })

export function blocksOf({ text, context, imagePaths }: Prompt, { mode }: TurnSettings): ContentBlock[] {
  const notes = mode === 'plan' ? [...context, planModeNote] : context
  // A message that starts with `/` would run one of the agent's own commands, which can run shell lines or change
  // permissions without a tool call. Text in front of it prevents that.
  const lead =
    notes.length > 0 ? `<context>\n${notes.join('\n\n')}\n</context>` : /^\s*\//.test(text) ? 'Message:' : ''
  const images = imagePaths.map((path): ContentBlock => ({
    type: 'image',
    mimeType: `image/${extname(path).slice(1)}`,
    data: readFileSync(path, 'base64'),
  }))
  return [...[lead && `${lead}\n\n`, text].filter(Boolean).map(textBlock), ...images]
}
