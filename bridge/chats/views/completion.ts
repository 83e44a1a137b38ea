import type { Text } from '@codemirror/state'
import { asMentioned, openMention } from '#core/chat/commands/context-entry'
import { Frontmatter } from '#core/chat/frontmatter'
import type { Completion } from '#core/protocol/chat-calls'
import { orUndefined } from '#core/text/or-undefined'
import { longestFrontmatter } from '../storage/chat-bytes'
import { filesFor } from '../commands/files-to-offer'
import type { InChat } from '../command'
import type { Needs } from '../kernel'
import { fieldValues } from './field-values'
import {
  customCommands,
  pluginSubagents,
  readPromptFile,
  skills,
  type PromptFile,
} from '../commands/prompt-files'

export type CompletionNeeds = Needs<'commands' | 'sessions' | 'projectFiles' | 'environments' | 'features'>

const mostOffered = 50

/** What could finish `typed`, which is a line up to the cursor. `line` is its number, from 1, in the view's `text`. */
export async function complete(
  context: InChat<CompletionNeeds>,
  typed: string,
  line?: number,
  text = context.chat.file.document.text,
): Promise<Completion[]> {
  const { chat, sessions, commands } = context
  const offer = (
    start: string,
    candidates: readonly string[],
    prefix = '',
    most = mostOffered,
  ): Completion[] =>
    best(start.slice(prefix.length).replace(/^"/, ''), candidates, most).map((value) => ({
      insert: prefix + (prefix.startsWith('@') ? asMentioned(value) : value),
      from: typed.length - start.length,
    }))

  const field = line === undefined ? undefined : fieldAt(text, line, typed)
  if (field) return offer(field.value, fieldValues(context, field.key))

  if (/^\/\S*$/.test(typed)) {
    const descriptions = await slashNames(context)
    return offer(typed, [...descriptions.keys()], '/', Infinity).map((completion) => ({
      ...completion,
      detail: descriptions.get(completion.insert.slice(1)),
    }))
  }

  const [, name, argument] = /^\/([\w-]+) +(\S*)$/.exec(typed) ?? []
  const values = await commands.all
    .find((command) => command.slash && command.name === name)
    ?.values?.(context)
  if (values?.length && argument !== undefined) return offer(argument, values)

  const { mention, prefix } = openMention(typed) ?? {}
  if (!mention) return []
  if (prefix !== '@agent:') return offer(mention, await filesFor(context, chat), prefix)
  const listed = sessions.catalogOf(chat)?.subagents
  return offer(
    mention,
    listed ?? [...pluginSubagents(context, chat), 'general-purpose', 'Explore', 'Plan'],
    prefix,
  )
}

/** Undefined below the frontmatter. A list's item belongs to the nearest key above it. */
function fieldAt(text: Text, line: number, typed: string): { key: string; value: string } | undefined {
  const { closingAt } = Frontmatter.parse(text.sliceString(0, longestFrontmatter))
  if (closingAt === undefined || line > text.lineAt(closingAt).number) return undefined
  const [, own, value = ''] = /^(?:([\w.]+): +(?:\[(?:.*, *)?)?|\s*- +)(\S*)$/.exec(typed) ?? []
  if (own !== undefined || !/^\s*- +\S*$/.test(typed)) return { key: own?.toLowerCase() ?? '', value }
  const above = [...text.iterLines(1, Math.max(1, line))].findLast((earlier) => /^[\w.]+:/.test(earlier))
  return { key: above?.split(':')[0]?.toLowerCase() ?? '', value }
}

/** With their descriptions, in the order in which they win a name. */
async function slashNames(context: InChat<CompletionNeeds>): Promise<Map<string, string>> {
  const { chat, sessions, commands } = context
  // A file that cannot be read is not offered. The error is reported when the message is sent.
  const described = (files: PromptFile[]) =>
    files.flatMap((file) => orUndefined(() => ({ ...readPromptFile(file), name: file.name })) ?? [])
  const all = [
    ...commands.all.flatMap(({ name, aliases = [], slash }) =>
      slash ? [name, ...aliases].map((each) => ({ name: each, description: slash.about })) : [],
    ),
    { name: 'compact', description: 'Go on from a summary, so that later turns read less' },
    ...described(await customCommands(context, chat)),
    ...described(await skills(context, chat)),
    ...(sessions.catalogOf(chat)?.commands ?? []),
  ]
  const names = new Map<string, string>()
  for (const { name, description } of all) if (!names.has(name)) names.set(name, description.slice(0, 200))
  return names
}

/** Those that start with the text, then those whose last part does, then those that hold it. */
function best(typed: string, candidates: readonly string[], most: number): string[] {
  const wanted = typed.toLowerCase()
  const ranks: [string[], string[], string[]] = [[], [], []]
  for (const candidate of candidates) {
    const text = candidate.toLowerCase()
    const at = text.indexOf(wanted)
    if (at >= 0)
      ranks[at === 0 ? 0 : text.startsWith(wanted, text.lastIndexOf('/') + 1) ? 1 : 2].push(candidate)
    if (ranks[0].length === most) break
  }
  return ranks.flat().slice(0, most)
}
