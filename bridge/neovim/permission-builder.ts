import { knownTools } from '#core/permissions/patterns'
import type { Editor } from './editor'

const examples: Record<string, string> = {
  Bash: 'git:*',
  Read: 'src/**',
  Edit: 'src/**',
  Write: 'src/**',
  WebFetch: 'github.com',
  WebSearch: 'github.com',
}

/** Asks for a tool, a list and a pattern, and gives the command that adds them. */
export async function buildPermission(editor: Editor) {
  const tool = await editor.select('Tool', knownTools)
  const command = tool && (await editor.select(tool, ['allow', 'ask', 'deny']))
  if (!tool || !command) return undefined
  const example = examples[tool]
  const pattern = example ? await editor.input(`Pattern, such as ${example} (empty for all): `) : ''
  if (pattern === undefined) return undefined
  return { command, argument: pattern.trim() === '' ? tool : `${tool}(${pattern.trim()})` }
}
