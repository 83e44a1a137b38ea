import { join } from 'node:path'
import { parseSlash } from '#core/chat/commands/slash'
import { listField, readFrontmatter, textField } from '#core/map/importers/frontmatter'
import { plainMarkdown } from '#core/map/importers/markdown'
import { limits } from '#core/protocol/limits'
import { orUndefined } from '#core/text/or-undefined'
import { installedPlugins } from '../../agents/installed-plugins'
import { claudeFolder } from '../../agents/claude-folder'
import { readText } from '../../map/import/read-source'
import { readManifest } from '../../agents/plugin-manifest'
import { confine, namesIn } from '../../base/paths'
import type { Chat } from '../chat'
import type { Needs } from '../kernel'

// Custom commands, skills and subagents are Markdown files. They are read afresh each time, and never run.

/** A link may lead in a circle. */
const deepestFolder = 4

export type PromptNeeds = Needs<'environments' | 'features'>

export interface PromptFile {
  name: string
  path: string
  /** A file that came with the project may not lead out of it. */
  within?: string
}

export function readPromptFile({ path, within }: PromptFile) {
  const file = readFrontmatter(
    plainMarkdown(readText(within ? confine(within, path) : path, limits.messageBytes)),
  )
  const description = textField(file, 'description') || /^# +(.*)/m.exec(file.body)?.[1] || ''
  const argumentNames = listField(file, 'arguments').flatMap((names) => names.match(/\w+/g) ?? [])
  return { description, argumentNames, body: file.body.trim() }
}

/** Only those that can be typed after a slash. */
const typableNamesIn = (folder: string) =>
  (namesIn(folder) ?? []).filter((name) => parseSlash(`/${name}`)?.name === name)

/** `ops/ship.md` is named `ops:ship`. */
function markdownIn(folder: string, within?: string, prefix = '', depth = 0): PromptFile[] {
  return typableNamesIn(folder).flatMap((name) => {
    const path = join(folder, name)
    if (/\.md$/i.test(name)) return { name: prefix + name.slice(0, -3), path, within }
    return depth < deepestFolder ? markdownIn(path, within, `${prefix}${name}:`, depth + 1) : []
  })
}

function skillsIn(folder: string, within?: string, prefix = ''): PromptFile[] {
  return typableNamesIn(folder).map((name) => ({
    name: prefix + name,
    path: join(folder, name, 'SKILL.md'),
    within,
  }))
}

/** None until the project is trusted. */
function projectFolders(chat: Chat): string[] {
  const { trusted, path } = chat.project
  if (!trusted) return []
  return chat.permissions.mayRunInFolder ? [...new Set([chat.cwd, path])] : [path]
}

/** The first of a name wins: the project's, then the person's, then a plugin's. */
export async function customCommands({ environments }: PromptNeeds, chat: Chat): Promise<PromptFile[]> {
  const root = chat.project.path
  const environment = await environments.of(root)
  return [
    ...projectFolders(chat).flatMap((folder) => markdownIn(join(folder, '.claude/commands'), folder)),
    ...markdownIn(join(claudeFolder(environment), 'commands')),
    ...installedPlugins(root, environment).flatMap(({ folder }) => markdownIn(join(folder, 'commands'))),
  ]
}

function loadedPlugins({ features }: PromptNeeds, chat: Chat): { folder: string; prefix: string }[] {
  const folders = chat.project.trusted
    ? features.flatMap(({ launch }) => launch?.options?.(chat)?.plugins ?? [])
    : []
  return folders.flatMap(
    (folder) => orUndefined(() => ({ folder, prefix: `${readManifest(folder).name}:` })) ?? [],
  )
}

/** Where the chat's CLI will find skills, for offering them before it has said so itself. */
export async function skills(needs: PromptNeeds, chat: Chat): Promise<PromptFile[]> {
  const root = chat.project.path
  const { project, personal } = chat.backend.skillFolders(root, await needs.environments.of(root))
  return [
    ...projectFolders(chat).flatMap((folder) =>
      project.flatMap((name) => skillsIn(join(folder, name), folder)),
    ),
    ...personal.flatMap(({ folder, plugin }) => skillsIn(folder, undefined, plugin && `${plugin}:`)),
    ...loadedPlugins(needs, chat).flatMap(({ folder, prefix }) =>
      skillsIn(join(folder, 'skills'), undefined, prefix),
    ),
  ]
}

export function pluginSubagents(needs: PromptNeeds, chat: Chat): string[] {
  return loadedPlugins(needs, chat)
    .flatMap(({ folder, prefix }) => markdownIn(join(folder, 'agents'), undefined, prefix))
    .map(({ name }) => name)
}
