import type { Editor } from './editor'

/** Asks if need be. Throws, saying what to do, unless the project is trusted afterwards. */
export async function ensureTrusted(editor: Editor, projectId: string): Promise<void> {
  const { projects } = editor.needs
  const { trusted, path } = projects.linked(projectId)
  if (trusted) return
  const question = `Trust ${path}? Agents, git and the project's hooks and plugins will run in it.`
  const answer = await editor.select(question, ['Trust project', 'Not now'])
  if (answer === 'Trust project') projects.setTrust(projectId, true)
  projects.trusted(projectId)
}
