import { joinPath } from './paths'

const worktrees = /^(.*\/)?\.vibing\/worktrees\/[^/]+\/?/

/**
 * A path as it is pasted: absolute, from Windows, in quotes, with a line number, from a subfolder or in a worktree.
 * It starts with `../` or `/` if it lies outside the project.
 */
export function projectPath(
  typed: string,
  root: string | undefined,
  exists: (path: string) => boolean,
): string {
  const slashed = (path: string) => path.replaceAll('\\', '/')
  const path = slashed(typed.trim().replace(/^(["'`])(.*)\1$/, '$2')).replace(
    /(:\d+){1,2}$|#L\d+(-L?\d+)?$/,
    '',
  )
  const base = `${joinPath('', slashed(root ?? '/project'))}/`
  const whole = /^(\/|[a-z]:\/)/i.test(path) ? joinPath('', path) : joinPath(base, path)
  const end = path.endsWith('/') ? '/' : ''
  if (`${whole}/`.startsWith(base)) {
    const inside = whole.slice(base.length).replace(worktrees, '')
    return inside && inside + end
  }
  // From another checkout, or relative to a folder that was not given: the longest end that is in the project.
  const parts = joinPath('', path).split('/')
  const known = parts.map((_, at) => parts.slice(at).join('/') + end).find(exists)
  return known ?? path
}

export const isOutside = (path: string) => /^(\.\.|[a-z]:)?\//i.test(path) || path === '..'
