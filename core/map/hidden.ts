import type { Head } from './heads'
import { isRule } from './knowledge'

const lockfile = /\.lockb?$|-lock\.(json|ya?ml)$|^(npm-shrinkwrap\.json|go\.sum|packages\.lock\.json)$/
const config = /^[tj]sconfig.*\.json$|^vite\.config\.|\.config\.([cm]?[jt]s|json)$/
/** `docs/index.md` is a document, not an entry file. */
const entry = /^(index|main)\.(?!mdx?$)\S+$/
const clutter = new RegExp([lockfile, config, entry].map(({ source }) => source).join('|'), 'i')
const nestedInstructions = /^(?!(\.\/)?(\.claude\/)?[^/]+$).*\/(CLAUDE|AGENTS)\.md$/i

/** Config and entry files, which an agent's map leaves out unless it asks. A node made by hand goes by its name. */
export function isHidden({ type, source, name }: Head<'node'>): boolean {
  if (type !== 'standard' || isRule({ type, source })) return false
  // "How we use next.config.js" is a title, not a file.
  const path = source?.path ?? (/\s/.test(name) ? '' : name)
  return clutter.test(path.slice(path.lastIndexOf('/') + 1)) || nestedInstructions.test(path)
}
