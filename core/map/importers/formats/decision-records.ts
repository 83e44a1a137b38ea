import { aboutPackage, readDocument } from '../documents'
import type { Format } from '../format'
import type { OfferedNode } from '../offer'
import { stemOf } from '../paths'
import type { SourceTree } from '../source-tree'
import { statusLineOf } from '../statuses'

const place = /^(?:(.*?)\/)??(?:docs?\/(?:.*\/)?(?:adrs?|decisions|architecture-decisions)|adrs?)\/.+\.mdx?$/i

export const decisionRecords: Format = {
  owns: (path) => /adr|decisions/i.test(path) && place.test(path),
  read: (path, tree) =>
    /^(readme|_?index)$|^template/i.test(stemOf(path))
      ? []
      : readDecision(path, place.exec(path)![1] ?? '', tree),
}

/** `base` is the folder of the package that the decision is about. */
export function readDecision(path: string, base: string, tree: SourceTree): OfferedNode[] {
  const file = tree.markdown(path)
  const retired = /^\P{L}*(super[sc]eded|deprecated|rejected)/iu.exec(
    statusLineOf(file).replace(/~~.*?~~/g, ''),
  )?.[1]
  const off = retired && {
    active: false,
    history: true as const,
    note: `It is ${retired.toLowerCase()}, so it comes in switched off.`,
  }
  return readDocument(path, tree, { ...(base && aboutPackage(base, tree)), history: undefined, ...off }, file)
}
