import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '../projects/environments'

/** The person's own Claude Code folder. Its settings, commands and plugins' commands count on every backend. */
export function claudeFolder(environment: Environment): string {
  return environment.CLAUDE_CONFIG_DIR ?? join(environment.HOME ?? homedir(), '.claude')
}
