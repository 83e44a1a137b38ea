import { globsOr, readRule, type Trigger } from '../documents'
import type { Format } from '../format'
import { listField, textField, type Frontmatter } from '../frontmatter'

/** `place` is a pattern for the files, from the root or from any package. */
function rulesAt(
  place: RegExp,
  evenIfIgnored: string[],
  triggerOf: (file: Frontmatter, path: string) => Trigger = () => 'always',
): Format {
  const pattern = new RegExp(`^(?:(.*)/)?(?:${place.source})$`, 'i')
  return {
    evenIfIgnored,
    owns: (path) => pattern.test(path),
    read: (path, tree) => readRule(path, pattern.exec(path)![1] ?? '', tree, (file) => triggerOf(file, path)),
  }
}

const isAlways = (file: Frontmatter) => /^(true|yes)$/i.test(textField(file, 'alwaysapply'))

const claude = rulesAt(/\.claude\/rules\/.+\.md/, ['.claude/rules'], (file) => listField(file, 'paths'))

const cursor = rulesAt(
  /\.cursor\/rules\/.+\.mdc?|\.cursorrules/,
  ['.cursor/rules', '.cursorrules'],
  (file, path) =>
    isAlways(file)
      ? 'always'
      : globsOr(listField(file, 'globs'), /\.cursorrules$/i.test(path) ? 'always' : 'request'),
)

const copilot = rulesAt(
  /\.github\/(?:copilot-instructions|instructions\/.+\.instructions)\.md/,
  ['.github/instructions', '.github/copilot-instructions.md'],
  (file, path) =>
    /\/copilot-instructions\.md$/i.test(path) ? 'always' : globsOr(listField(file, 'applyto'), 'request'),
)

const windsurf = rulesAt(
  /\.(?:windsurf|devin)\/rules\/.+\.md|\.windsurfrules/,
  ['.windsurf/rules', '.devin/rules', '.windsurfrules'],
  (file) => {
    const trigger = textField(file, 'trigger').toLowerCase()
    if (trigger === 'always_on') return 'always'
    if (trigger === 'manual' || trigger === 'model_decision') return 'request'
    return globsOr(listField(file, 'globs'), trigger === 'glob' ? 'request' : 'always')
  },
)

const cline = rulesAt(
  /\.clinerules|(?:\.clinerules|\.cline\/rules)\/.+\.(?:md|txt)/,
  ['.clinerules', '.cline/rules'],
  (file) => {
    const paths = file.fields.get('paths')
    return Array.isArray(paths) && paths.length === 0 ? 'off' : listField(file, 'paths')
  },
)

/** Kilo Code began as a fork of Roo Code. In both, `rules-NAME` is loaded only in the mode of that name. */
const rooAndKilo = rulesAt(
  /\.(?:roo|kilo|kilocode)\/rules(?:-[^/]+)?\/.+\.(?:mdc?|txt|xml)|\.(?:roo|kilocode)rules(?:-[\w-]+)?/,
  ['.roo', '.roorules', '.kilo/rules', '.kilocode', '.kilocoderules'],
  (_, path) => {
    const mode = /\.(?:roo|kilo|kilocode)\/?rules-([^/]+)/i.exec(path)?.[1]
    return mode === undefined || mode === 'code' ? 'always' : { mode }
  },
)

const continueDev = rulesAt(
  /\.continue\/rules\/.+\.md|\.continuerules/,
  ['.continue/rules', '.continuerules'],
  (file) => {
    if (isAlways(file)) return 'always'
    // `regex` selects by what a file holds, which a mapping cannot say.
    const isOptional = textField(file, 'alwaysapply') !== '' || textField(file, 'regex') !== ''
    return globsOr(listField(file, 'globs'), isOptional ? 'request' : 'always')
  },
)

const amazonQ = rulesAt(/\.amazonq\/rules\/.+\.md/, ['.amazonq/rules'])

const junie = rulesAt(/\.junie\/(?:guidelines|rules\/.+)\.md/, ['.junie/guidelines.md', '.junie/rules'])

const augment = rulesAt(
  /\.augment\/(?:guidelines|rules\/.+)\.md|\.augment-guidelines/,
  ['.augment/rules', '.augment/guidelines.md', '.augment-guidelines'],
  (file) => (/^(manual|agent.requested|auto)$/i.test(textField(file, 'type')) ? 'request' : 'always'),
)

export const toolRules = [
  claude,
  cursor,
  copilot,
  windsurf,
  cline,
  rooAndKilo,
  continueDev,
  amazonQ,
  junie,
  augment,
]
