import {
  DocumentHistory,
  pastOfDocuments,
  type DocumentPast,
  type PastCommit,
} from '#core/map/document-history'
import type { MapHeads } from '#core/map/map-heads'
import { idFrom } from '#core/map/new-records'
import { nodesBySource } from '#core/map/suggestions'
import type { Git } from '../../git/git'
import { fileViews } from '../../map/files/file-view'
import { derivedFile } from '../derived-file'
import { reviewFile } from '../review/waiting'

const mostCommits = 2000

/** `inputs` stands for the commit and the documents that it was worked out from. */
const historyFile = (path: string) =>
  derivedFile<{ inputs: string; documents: DocumentPast[] }>(path, { inputs: '', documents: [] })
const historyPath = (dataFolder: string, projectId: string) => reviewFile(dataFolder, projectId, 'history')
const views = fileViews((path) => new DocumentHistory(historyFile(path).data.documents))

/** What the bridge last read, so that suggestions run no git and are the same with no bridge running. */
export const documentHistoryOf = (dataFolder: string, projectId: string) =>
  views(historyPath(dataFolder, projectId))

/** Reads the commits again if there are new ones, or if other documents have been imported. */
export async function updateDocumentHistory(
  dataFolder: string,
  projectId: string,
  heads: MapHeads,
  git: Git,
) {
  const documents = [...nodesBySource(heads).keys()].sort()
  const head = documents.length > 0 ? await git.idOf('HEAD') : undefined
  const [file, inputs] = [
    historyFile(historyPath(dataFolder, projectId)),
    idFrom(head ?? '', documents.join()),
  ]
  if (!head || file.data.inputs === inputs) return
  file.write({ inputs, documents: pastOfDocuments(await pastCommits(git, head), new Set(documents)) })
}

/** The newest first, with paths relative to git's folder. Renames are not followed, since that reads files. */
export async function pastCommits(git: Git, range: string): Promise<PastCommit[]> {
  const options = ['--no-merges', '--no-renames', '--name-only', '--relative', '-z', '--format=%x01%s']
  const log = await git.text(['log', ...options, `--max-count=${mostCommits}`, range, '--'])
  return log
    .split('\x01')
    .slice(1)
    .map((entry) => {
      const [subject = '', ...paths] = entry.split(/\0\n?/)
      return { subject: subject.slice(0, 200), paths: paths.filter(Boolean) }
    })
}
