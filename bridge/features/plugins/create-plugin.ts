import { existsSync, mkdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { SettingsReader } from '../../agents/backend'
import type { ProjectCommand } from '../../chats/command'
import { vibingFolder } from '../../projects/vibing-folder'
import { writeNewFile } from '../../base/new-file'
import { confine, displayPath, isInside } from '../../base/paths'
import { findPlugins, projectFolder } from './find-plugins'
import { manifestFile } from '../../agents/plugin-manifest'
import type { Needs } from '../../chats/kernel'

const exampleSkill = 'skills/example/SKILL.md'

const skeleton = (name: string) => ({
  [manifestFile]: `${JSON.stringify({ name, version: '0.1.0', description: 'Skills for this project' }, null, 2)}\n`,
  [exampleSkill]: `---
name: example
description: A placeholder. Use only when asked to try the ${name} plugin.
---

Tell the user that the ${name} plugin works, and that this file is theirs to rewrite:

- The description says when to use the skill. It is sent with every request, so keep it to a line.
- This text holds the steps. It is read only when the skill is used.
- Each further skill is a folder beside this one. Subagents go in \`agents/NAME.md\`, MCP servers in \`.mcp.json\`.
`,
})

function writeSkeleton(root: string, folder: string, name: string): void {
  if (isInside(root, folder)) confine(root, folder)
  if (isInside(join(root, '.vibing'), folder)) vibingFolder(root, '.')
  for (const [path, text] of Object.entries(skeleton(name))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeNewFile(join(folder, path), text)
  }
}

/** Writes `_template`, but only if there is no plugins folder yet, so that a deleted template does not come back. */
export function addTemplate(root: string, settings: SettingsReader): void {
  const parent = projectFolder(root, settings)
  if (parent && isInside(root, parent) && !existsSync(parent))
    writeSkeleton(root, join(parent, '_template'), 'template')
}

export const createPlugin: ProjectCommand<Needs<'projects' | 'settings' | 'commands'>> = {
  name: 'create-plugin',
  needsChat: false,
  listMenu: [
    {
      title: 'Create a plugin…',
      input: { label: 'Name', hint: 'Lowercase letters, digits, - and _', submit: 'Create' },
    },
  ],
  async run(context, name) {
    const { projects, projectId, settings } = context
    const root = projects.linked(projectId).path
    const parent = projectFolder(root, settings)
    if (!parent)
      throw new Error("The project's plugins are off. Set agent.plugins.project_dir to a folder first.")
    if (!/^[a-z\d][a-z\d_-]{0,63}$/.test(name))
      throw new Error(
        "A plugin's name has up to 64 lowercase letters, digits, - and _, and starts with a letter or digit.",
      )
    const folder = join(parent, name)
    const namesake = findPlugins(root, root, settings).plugins.find((plugin) => plugin.name === name)
    if (namesake || existsSync(folder))
      throw new Error(
        `${displayPath(root, namesake?.folder ?? folder)} has that name already. Choose another.`,
      )
    writeSkeleton(root, folder, name)
    await context.commands.run({ projectId }, 'reload-commands')
    const skill = displayPath(root, join(folder, exampleSkill))
    return { message: `Created the plugin ${name}. Its first skill is ${skill}.`, openFile: skill }
  },
}
