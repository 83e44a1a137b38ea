import { globsOr, readRule } from '../documents'
import type { Format } from '../format'
import { listField } from '../frontmatter'

const inToolFolder =
  /\.[^/]+\/(?:(?:rules?|instructions|guidelines|steering)\/(?:.*\/)?[^./][^/]*|(?:rules|instructions|guidelines)\.md)/
const alone = /\.\w*rules|\.goosehints|(?:AGENT|QWEN|WARP|CRUSH|RULES)\.md/
const place = new RegExp(`^(?:(.*)/)?(?:${inToolFolder.source}|${alone.source})$`)

/** What looks like a rule, and lies where no known tool would load it. */
export const otherRules: Format = {
  owns: (path) => place.test(path),
  read(path, tree) {
    if (!/(^|\/)\.\w+$|\.(mdc?|markdown|txt)$/i.test(path))
      throw new Error('It lies among rules, but is not Markdown or plain text.')
    const rules = readRule(path, place.exec(path)![1] ?? '', tree, (file) =>
      globsOr([...listField(file, 'globs'), ...listField(file, 'paths')], 'always'),
    )
    const note = 'It looks like a rule, but no tool that Vibeward knows loads it. Tick it if it holds.'
    return rules.map((rule) => ({ ...rule, selected: false, note }))
  },
}
