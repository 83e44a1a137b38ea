import { forEachChild, parse, type SyntaxNode } from 'unbash'

/** A longer command is not parsed a second time for this. */
const longestCommand = 20_000

/** Whether a shell command starts a job with `&`, and does not `wait` for it. */
export function leavesJobRunning(command: string): boolean {
  if (!command.includes('&') || command.length > longestCommand) return false
  let [lastJobAt, lastWaitAt] = [-1, -1]
  const nodes: SyntaxNode[] = [parse(command)]
  for (const node of nodes) {
    if (node.type === 'Statement' && node.background) lastJobAt = Math.max(lastJobAt, node.end)
    if (node.type === 'Command' && node.name?.text === 'wait' && node.args.length === 0)
      lastWaitAt = Math.max(lastWaitAt, node.pos)
    forEachChild(node, (child) => void nodes.push(child))
  }
  return lastJobAt > lastWaitAt
}
