import { featureFolderOf } from '../../history'
import { isAgentFile } from '../../own-voice'
import { whyBorrowed } from '../borrowed'
import { readDocument, readRule } from '../documents'
import type { Format } from '../format'
import { linesOf, titleOf } from '../markdown'
import type { OfferedNode } from '../offer'
import { fileNameOf, folderOf, isMarkdown, resolveFrom } from '../paths'
import type { SourceTree } from '../source-tree'

const include = /(?<![^\s(*])@([^\s`@()*]+\.(?:mdc?|mdx|txt))\b/gi
const translated = /(^|\/)(CLAUDE|AGENTS|GEMINI)[._-][a-zA-Z]{2}([-_][a-zA-Z]{2,4})?\.md$/
const placeholder = /\{\{.*\}\}|<%=|\[PROJECT[_ ]NAME\]/i

/** CLAUDE.md, AGENTS.md and GEMINI.md are rules for their folder, and so is what they include. */
export const agentFiles: Format = {
  evenIfIgnored: [
    'AGENTS.md',
    'AGENTS.override.md',
    'CLAUDE.md',
    'GEMINI.md',
    '.claude/CLAUDE.md',
    '.junie/AGENTS.md',
  ],
  owns: (path, tree) => isAgentFile(path) || (translated.test(path) && !!whyBorrowed(path, tree)),
  read(path, tree) {
    if (isPage(path, tree)) return readDocument(path, tree)
    const base = folderOf(path).replace(/(^|\/)\.(claude|gemini|junie|codex)$/, '')
    const read = (file: string) => readRule(file, base, tree, () => 'always')
    const [own] = read(path).map((rule) => ({ ...rule, name: path, ...leftOut(rule, tree) }))
    if (!own) return []
    const rules = new Map([[path, own]])
    // The includes of a template, or of any other unticked file, are not followed.
    for (const rule of own.selected && !whyBorrowed(path, tree) ? rules.values() : []) {
      for (const file of includesOf(rule, tree).filter((included) => !rules.has(included))) {
        const [included] = tree.attempt(file, read) ?? []
        if (included)
          rules.set(file, { ...included, includedBy: path, ...(isAgentFile(file) && { name: file }) })
      }
    }
    // A file that only points at others says nothing itself.
    return [...rules.values()].filter((rule) => saysMoreThanIncludes(rule))
  },
}

function saysMoreThanIncludes({ content }: OfferedNode): boolean {
  const rest = content.replace(include, '')
  return rest === content || /\p{L}/u.test(rest.replace(/^#.*/, ''))
}

/** A site's page about Claude or Gemini has the site's frontmatter, or lies among other pages. */
function isPage(path: string, tree: SourceTree): boolean {
  if (!path.includes('/')) return false
  const { fields } = tree.markdown(path)
  if ([...fields.keys()].some((key) => /^(sidebar|slug|layout|permalink|nav_order)/.test(key))) return true
  if (/^[A-Z]+\./.test(fileNameOf(path))) return false
  const files = tree.filesBelow(folderOf(path))
  return (
    fields.has('title') || (files.every(isMarkdown) && files.filter((file) => !isAgentFile(file)).length > 1)
  )
}

function leftOut({ source, content }: OfferedNode, tree: SourceTree): Partial<OfferedNode> {
  if (placeholder.test(titleOf(content)?.slice(0, 200) ?? ''))
    return { selected: false, borrowed: true, note: 'Its title is a placeholder, so it is a template.' }
  const override = /(^|\/)AGENTS\.md$/i.test(source) && tree.fileIn(folderOf(source), 'agents.override.md')
  if (override && tree.attempt(override, (file) => tree.text(file).trim()))
    return { selected: false, note: `${override} takes its place.` }
  return {}
}

/** The included files that become rules. Not a personal `.local.md`, nor a README or a plan, which are reference. */
function includesOf({ source, content }: OfferedNode, tree: SourceTree): string[] {
  if (!content.includes('@')) return []
  return [...linesOf(content)]
    .flatMap(({ prose }) => [...prose.matchAll(include)])
    .flatMap(([, path = '']) => (path.startsWith('/') ? [] : (resolveFrom(folderOf(source), path) ?? [])))
    .filter((path) => tree.hasFile(path) && !/\.local\.md$|^(readme|changelog)\.\w+$/i.test(path))
    .filter((path) => isAgentFile(path) || !featureFolderOf(path))
}
