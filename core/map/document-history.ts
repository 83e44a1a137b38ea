import { SearchIndex, type SearchHit } from '../search/search-index'

export interface PastCommit {
  subject: string
  paths: string[]
}

/** What a repository's commits say about one document. */
export interface DocumentPast {
  path: string
  /** Its commits, each counting less with age and with every other document that it changed. */
  activity: number
  subjects: string[]
  /** The other files of those commits, each with the number of commits. */
  changedWith: [path: string, commits: number][]
}

/** Age is counted in commits, so that the answer does not change with the clock or when a project pauses. */
const halfLifeCommits = 300
// A larger commit is a reformatting or a merge of unrelated work, and says nothing about any one document.
const mostDocumentsInACommit = 8
const mostFilesInACommit = 30
const mostSubjects = 200

/** `commits` has the newest first. */
export function pastOfDocuments(commits: PastCommit[], documents: Set<string>): DocumentPast[] {
  const found = new Map<string, { activity: number; subjects: string[]; files: Map<string, number> }>()
  commits.forEach(({ subject, paths }, age) => {
    const changed = paths.filter((path) => documents.has(path))
    const others = paths.length > mostFilesInACommit ? [] : paths.filter((path) => !documents.has(path))
    for (const path of changed) {
      const past = found.get(path) ?? { activity: 0, subjects: [], files: new Map<string, number>() }
      found.set(path, past)
      past.activity += 0.5 ** (age / halfLifeCommits) / changed.length
      if (changed.length > mostDocumentsInACommit || past.subjects.length >= mostSubjects) continue
      past.subjects.push(subject)
      for (const other of others) past.files.set(other, (past.files.get(other) ?? 0) + 1)
    }
  })
  return [...found].map(([path, { files, ...past }]) => ({ path, ...past, changedWith: [...files] }))
}

/** Answers which documents a task or a file has had to do with in the past. */
export class DocumentHistory {
  readonly #byPath: Map<string, DocumentPast>
  #subjects: SearchIndex | undefined

  constructor(readonly documents: DocumentPast[] = []) {
    this.#byPath = new Map(documents.map((past) => [past.path, past]))
  }

  /** Undefined for a document that no commit has changed lately, or ever. */
  activityOf(path: string): number | undefined {
    return this.#byPath.get(path)?.activity
  }

  /** The paths of the documents whose commits read most like the description, best first. */
  changedForTasksLike(description: string): SearchHit[] {
    if (!this.#subjects) {
      this.#subjects = SearchIndex.empty()
      for (const { path: id, subjects } of this.documents) {
        const content = subjects.join('\n')
        this.#subjects.put({ id, content, name: '', type: 'node', projectId: '', version: '' })
      }
    }
    return this.#subjects.related(description, {})
  }

  /** For each document that changed along with a file: in how many commits, and what share of its own those are. */
  changedWith(file: string): { path: string; commits: number; share: number }[] {
    return this.documents.flatMap(({ path, subjects, changedWith }) => {
      const commits = changedWith.find(([other]) => other === file)?.[1]
      return commits ? { path, commits, share: commits / subjects.length } : []
    })
  }
}
