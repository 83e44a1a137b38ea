import type { Finding } from '#core/protocol/finding'
import { build } from '#core/protocol/version'
import { agentFindings, finding, gitFinding } from '../health/findings'
import type { Editor } from './editor'

export async function healthOf(editor: Editor): Promise<Finding[]> {
  const { settings, dataFolder } = editor.needs
  const setup = { settings, dataFolder, environment: editor.greeting.environment }
  const findings = await Promise.all([
    finding('Bridge', 'error', () => `${build} (process ${process.pid}), data in ${dataFolder}`),
    agentFindings(setup),
    gitFinding(setup),
    finding('Project', 'warn', () => {
      const project = editor.knownProject()
      if (project?.trusted) return `${project.path} is trusted`
      throw new Error(`${project?.path ?? editor.cwd} is not trusted yet. Sending a message asks.`)
    }),
  ])
  return findings.flat()
}
