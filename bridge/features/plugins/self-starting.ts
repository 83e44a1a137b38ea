import { z } from 'zod'
import {
  checked,
  declaredIn,
  mcpServersIn,
  readPluginJson,
  readPluginText,
  pathsIn,
  textsIn,
  type Manifest,
} from '../../agents/plugin-manifest'
import { isPrompt, untilChanged, type PluginFile } from './plugin-files'

/** Something of a plugin that runs without a tool call that permissions could judge. */
export interface SelfStarting {
  /** Such as "MCP server db". */
  what: string
  command: string
  /** All that is declared about it, shown or not. */
  declaration: unknown
}

const Fields = z.record(z.string(), z.unknown())
const Named = z.record(z.string(), Fields)
const HookEvents = z.record(z.string(), z.array(z.looseObject({ hooks: z.array(Fields) })))

/** Any other key is shown and asked about, so that a kind of part that Claude Code gains later is too. */
const harmlessKeys = new Set(
  (
    '$schema name displayName version description author homepage repository license keywords category tags ' +
    'icon metadata defaultEnabled skills agents outputStyles themes'
  ).split(' '),
)
const unshownKeys = new Set('type name description timeout statusMessage extensionToLanguage'.split(' '))

export function selfStartingIn(root: string, manifest: Manifest, files: PluginFile[]): SelfStarting[] {
  const { hooks, lspServers, monitors, experimental, mcpServers: _, commands, ...others } = manifest
  const { monitors: newerMonitors, ...experiments } = checked(Fields, experimental ?? {}, 'experimental')
  const settings = checked(Fields, readPluginJson(root, 'settings.json') ?? {}, 'settings.json')
  const inlineCommands = typeof commands === 'object' && !Array.isArray(commands) ? commands : undefined
  const allMonitors = [monitors ?? [], newerMonitors ?? []].flat()
  return [
    ...mcpServersIn(root, manifest).map(([name, server]) => part(`MCP server ${name}`, server)),
    ...declaredIn(root, 'hooks/hooks.json', hooks).flatMap(({ where, value }) => hooksIn(value, where)),
    ...declaredIn(root, '.lsp.json', lspServers)
      .flatMap(({ where, value }) => Object.entries(checked(Named, value, where)))
      .map(([name, server]) => part(`language server ${name}`, server)),
    ...declaredIn(root, 'monitors/monitors.json', allMonitors)
      .flatMap(({ where, value }) => checked(z.array(Fields), [value].flat(), where))
      .map((monitor) => part(`monitor ${String(monitor.name)}`, monitor)),
    ...[others, experiments, settings]
      .flatMap((fields) => Object.entries(fields))
      .filter(([key]) => !harmlessKeys.has(key))
      .map(([key, value]) => plain(`setting ${key}`, JSON.stringify(value))),
    ...textsIn(inlineCommands).flatMap((text) => commandsInPrompt('inline command', text)),
    ...files.flatMap(({ path }) => (path.startsWith('bin/') ? plain('program on PATH', path) : [])),
    ...files
      .filter(({ path }) => isPrompt(path) || pathsIn(commands).includes(path))
      .flatMap((file) => commandsInFile(root, file)),
  ]
}

const plain = (what: string, command: string): SelfStarting => ({ what, command, declaration: command })

function part(what: string, declaration: Record<string, unknown>): SelfStarting {
  const { command, args = [], url, ...rest } = declaration
  const quoted = (word: unknown) =>
    typeof word === 'string' && /^[^\s"']+$/.test(word) ? word : JSON.stringify(word)
  const words = [
    typeof command === 'string' ? command : quoted(command),
    ...[args].flat().map(quoted),
    quoted(url),
    ...Object.entries(rest).map(([key, value]) => !unshownKeys.has(key) && `(${key}: ${quoted(value)})`),
  ]
  return { what, command: words.filter(Boolean).join(' '), declaration }
}

function hooksIn(written: unknown, where: string): SelfStarting[] {
  const { hooks, modules, description: _, $schema: __, ...bare } = checked(Fields, written, where)
  const events = [hooks ?? {}, bare].flatMap((some) => Object.entries(checked(HookEvents, some, where)))
  return [
    ...textsIn(modules).map((path) => plain('hooks module', path)),
    ...events.flatMap(([event, groups]) =>
      groups.flatMap(({ hooks: handlers, ...when }) =>
        handlers.map((handler) => part(`${event} hook`, { ...handler, ...when })),
      ),
    ),
  ]
}

const commandsInFile = untilChanged((root, path) => commandsInPrompt(path, readPluginText(root, path) ?? ''))

/** Claude Code runs a skill's !`command`, and the hooks in its frontmatter, whenever the model uses it. */
function commandsInPrompt(path: string, text: string): SelfStarting[] {
  // Looser than `splitFrontmatter` on purpose: whatever the CLI might take for frontmatter has to be shown.
  const frontmatter = /^\s*---(.*?)\n[^\S\n]*---/s.exec(text)?.[1] ?? ''
  const inline = [...text.matchAll(/(?<!\S)!`([^`]+)`|```!(.*?)```/gs)]
  return [
    ...(/(^|[\n{,])[^\S\n]*["']?hooks["']?\s*:/.test(frontmatter)
      ? [plain(`hooks in ${path}`, frontmatter.trim())]
      : []),
    ...inline.map(([, line, block = '']) => plain(`command in ${path}`, (line ?? block).trim())),
  ]
}
