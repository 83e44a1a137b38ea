import { compareNames } from './compare-names'
import { groupBy } from './group-by'
import type { RecordOf } from './records'

const shelf =
  /(^|\/)[_.]?(archived?|archives|old|completed|obsolete|superseded|reports|retro(spective)?s|post-?mortems|(code-)?reviews|audits|investigations|handoffs|meetings|meeting-notes|blog)\//i
const dated = /(?<!\d)20\d\d([-_]?)(0[1-9]|1[0-2])\1(0[1-9]|[12]\d|3[01])(?!\d)/
const report =
  /(?<!bug|error|crash|issue)[-_ ](report|summary|retro(spective)?|post-?mortem|investigation|findings|handoff|completed?)\.\w+$/i
/** Rules and decisions hold until they are withdrawn, and some tools date every one. */
const lasting = /(^|\/)(adrs?|(architecture-)?decisions|rfcs?|openspec\/specs)\//i

/** Whether a document's path alone shows it to be a record of the past: archived, dated or a report. */
export function isPastByPath(path: string): boolean {
  if (lasting.test(path)) return false
  const feature = featureFolderOf(path)
  // A feature is named for its subject and may be dated. Only its tasks say whether it is over.
  if (feature) return shelf.test(feature.replace(/\/(?!archived?$)[^/]+$/i, '') + '/')
  return shelf.test(path) || dated.test(path) || report.test(path)
}

/** The folder in which spec-kit, Kiro or OpenSpec keeps the documents and tasks of one piece of work. */
export function featureFolderOf(path: string): string | undefined {
  return /^(?:.*?\/)??(?:openspec\/changes|specs)\/[^/]+(?=\/)/i.exec(path)?.[0]
}

interface FeatureTask {
  path: string
  status: RecordOf<'ticket'>['status']
}

/** So many later features must be well along before an earlier one counts as left behind. */
const overtakers = 5

/**
 * The feature folders whose work is over. Few teams tick the last boxes, and many write no task list, so a numbered
 * feature is also over once later ones have overtaken it, unless most of its tasks are still open.
 */
export function finishedFeatures(documents: string[], tasks: FeatureTask[]): Set<string> {
  const tasksIn = groupBy(tasks, ({ path }) => [featureFolderOf(path) ?? ''])
  const folders = new Set([...documents.map(featureFolderOf), ...tasksIn.keys()])
  const features = [...folders].flatMap((folder) => {
    if (!folder) return []
    const all = tasksIn.get(folder) ?? []
    const open = all.filter(({ status }) => !['done', 'deferred', 'cancelled'].includes(status)).length
    const [, series = '', number] = /^(.*)\/(\d[\d-]*)-[^/]*$/.exec(folder) ?? []
    return { folder, series, number, open, total: all.length }
  })
  const finished = new Set(
    features.filter(({ open, total }) => total > 0 && open === 0).map(({ folder }) => folder),
  )
  for (const series of groupBy(features, ({ number, series }) => (number ? [series] : [])).values()) {
    let later = 0
    for (const { folder, open, total } of series.sort((a, b) => compareNames(b.folder, a.folder))) {
      if (open > total / 2) continue
      if (later >= overtakers) finished.add(folder)
      if (total > 0) later++
    }
  }
  return finished
}
