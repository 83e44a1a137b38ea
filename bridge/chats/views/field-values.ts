import { knownTools } from '#core/permissions/patterns'
import { permissionModes } from '#core/permissions/types'
import { backends } from '../../agents/backends'
import type { InChat } from '../command'
import { effortsOf } from '../commands/session-commands'
import type { Needs } from '../kernel'

const languages = 'ja en zh ko fr de es it pt ru ar hi nl sv no da fi pl tr vi th'.split(' ')
const usualPatterns = [
  ...['git', 'npm', 'pnpm', 'yarn', 'make', 'cargo', 'go', 'python', 'docker', 'rm'].map(
    (name) => `Bash(${name}:*)`,
  ),
  'Read(.env)',
  'Read(src/**)',
  'Edit(src/**)',
  'Write(src/**)',
  'WebFetch(github.com)',
]

/** What a frontmatter key can be set to. */
export function fieldValues(context: InChat<Needs<'sessions'>>, key: string): readonly string[] {
  switch (key) {
    case 'agent':
      return backends.map(({ id }) => id)
    case 'model':
      return context.sessions.modelsOf(context.chat).map(({ id }) => id)
    case 'effort':
      return effortsOf(context)
    case 'mode':
      return ['code', 'plan', 'explore']
    case 'language':
      return languages
    case 'permission_mode':
    case 'permissions_mode':
      return permissionModes
    case 'permissions_allow':
    case 'permissions_ask':
    case 'permissions_deny':
    case 'delegated_scope':
      return [...knownTools, ...usualPatterns]
    default:
      return []
  }
}
