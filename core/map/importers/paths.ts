import { joinPath } from '../topology/paths'

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')))
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1)
}

export function stemOf(path: string): string {
  return fileNameOf(path).replace(/(\.instructions)?\.(mdx?|mdc|markdown|txt)$/i, '')
}

export function isMarkdown(path: string): boolean {
  return /\.(mdx?|markdown)$/i.test(path)
}

/** Undefined if the path climbs out of the project. */
export function resolveFrom(folder: string, path: string): string | undefined {
  const resolved = joinPath(`${folder}/`, path)
  return /^\.\.(\/|$)/.test(resolved) ? undefined : resolved
}

const neverRead =
  /^spec-map\/|(^|\/)(node_modules|bower_components|site-packages|\.venv|_build|\.[^/]+\/(commands|skills|workflows|hooks|templates|worktrees))\//i
const vendored = /(^|\/)(vendor|vendored|third[-_]party|venv|dist|build|target|generated)\//i
// Below these, a folder named `build` or `vendor` is a subject that someone wrote about.
const writtenByHand = /(^|\/)(docs?|specs|openspec|backlog|\.[^/]+)\//i
const template =
  /(^|\/)(_?|(adr|spec|plan|tasks?|rules?|prd|rfc|decision|[\dnx]+)[-_])template\.\w+$|\.template\.\w+$/i

/** Vendored and generated folders, templates, tools' commands and skills, and the map's own export. */
export function isPassedOver(path: string): boolean {
  if (neverRead.test(path) || template.test(path)) return true
  const at = path.search(vendored)
  return at >= 0 && !writtenByHand.test(path.slice(0, at + 1))
}
