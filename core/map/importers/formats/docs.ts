import { nameOf, readDocument } from '../documents'
import type { Format } from '../format'
import { isMarkdown, stemOf } from '../paths'

const docsFolder = /^(?:(.*?)\/)??(?:docs?|documentation)\/|^(?:specs?|rfcs?|requirements)\//i
const wellKnown =
  /^(architecture|contributing([-_]\w+)?|roadmap|design|conventions|style([-_]?guide)?|spec|specification|requirements|prd)$|(^|[-_])(guidelines|standards|conventions|best[-_]practices)$/i
const notGuidance =
  /^(change_?log|changes|history|release[-_ ]?notes|licen[sc]e|copying|code[-_]of[-_]conduct)\b|\.local$/i
const requirements = /(?<![a-z])(specs?|specifications?|requirements|prds?|srs)(?![a-z])|要件|仕様/i

export const docs: Format = {
  owns: (path) =>
    isMarkdown(path) &&
    (docsFolder.test(path) || wellKnown.test(stemOf(path))) &&
    !notGuidance.test(stemOf(path)) &&
    !/(^|\/)(changelogs?|release-notes|\.(?!github\/)[^/]+)\//i.test(path),
  read(path, tree) {
    const file = tree.markdown(path)
    const isSpec =
      requirements.test(path) || /^(Product )?Requirements\b|^PRD\b|\bSpecification$/.test(nameOf(path, file))
    const base = docsFolder.exec(path)?.[1]
    const scope = base ? ({ scope: 'domain', scopeName: base } as const) : {}
    return readDocument(path, tree, { kind: isSpec ? 'spec' : 'standard', ...scope }, file)
  },
}
