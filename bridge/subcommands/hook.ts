import { text } from 'node:stream/consumers'
import { messageOf } from '#core/text/message-of'
import { HookInput } from '../agents/claude/hook-io'
import { dataFolderPath } from '../base/data-folder'
import { SpecMaps } from '../map/spec-maps'
import { realPath } from '../base/paths'
import { Projects } from '../projects/projects'
import { staleNodesOf } from '../rules/staleness/stale-file'

/** What `vibeward connect claude` has Claude Code run. It needs no bridge, and says nothing outside a project. */
export async function hook(): Promise<void> {
  let guardsACall = false
  try {
    const raw = await text(process.stdin)
    const input = HookInput.parse(JSON.parse(raw))
    const dataFolder = dataFolderPath()
    const projects = new Projects(dataFolder)
    const cwd = realPath(input.cwd ?? process.cwd()) ?? process.cwd()
    const project = projects.containing(cwd) ?? projects.containing(process.env.CLAUDE_PROJECT_DIR ?? cwd)
    guardsACall = !!project && input.hook_event_name === 'PreToolUse'
    const staleNodes = ({ projectId }: { projectId: string }) => staleNodesOf(dataFolder, projectId)
    const map = project && new SpecMaps(dataFolder, projects, { staleNodes }).of(project.id)
    if (!project || !map?.revision) return
    const { TerminalHook } = await import('../rules/delivery/terminal-hook')
    const fields = await new TerminalHook(input, { dataFolder, project, map, cwd }).answer(raw)
    const hookEventName = input.hook_event_name
    if (fields)
      console.log(
        JSON.stringify(
          hookEventName === 'Stop' ? fields : { hookSpecificOutput: { hookEventName, ...fields } },
        ),
      )
  } catch (error) {
    const permissionDecisionReason = `Vibeward could not apply this project's rules: ${messageOf(error)}`
    const asking = { hookEventName: 'PreToolUse', permissionDecision: 'ask', permissionDecisionReason }
    if (guardsACall) return console.log(JSON.stringify({ hookSpecificOutput: asking }))
    console.error(permissionDecisionReason)
    // Claude shows this and goes on. With 2, it would refuse every prompt and tool.
    process.exitCode = 1
  }
}
