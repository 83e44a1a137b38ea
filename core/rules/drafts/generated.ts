import { groupBy } from '../../map/group-by'
import { fileNameOf, folderOf } from '../../map/importers/paths'
import type { SourceTree } from '../../map/importers/source-tree'
import { placeIn, type Draft } from './draft'

/** The first lines of a file, or nothing if it cannot be read. */
export type ReadHead = (path: string) => string

const mostGlobs = 12
const vendored = /^(?:[^/]+\/){0,2}?(?:vendor|vendored|_vendor|third[-_]party)(?=\/)/
const code = /\.([cm]?[jt]sx?|py|pyi|go|rs|java|kt|swift|cs|rb|php|dart|c|cc|cpp|h|sql|graphql)$/
/** Tests keep generated files as their input or as what they expect, and change them daily. */
const ofTests =
  /(^|\/)_*(fixtures?|testdata|snapshots?|golden|tests?|examples?|templates?|docs?)_*\/|[._](test|spec)\./i
const says =
  /^\W*(@generated\b|(code |(this )?file (is |was |has been )?)?(auto-?|automatically )?generated\b.*\b(do not|don't) (manually )?(edit|modify)|(this )?file (is |was |has been )?(auto-?|automatically )generated|do not (edit|modify)\b.*generated)/im

/** Package managers rewrite these as a matter of course. */
export const isLockFile = (path: string) => /(\.lockb?|-lock\.(json|yaml)|go\.sum)$/.test(path)

export function frozenDrafts(tree: SourceTree, readHead: ReadHead): Draft[] {
  const isOwn = (path: string) => code.test(path) && !ofTests.test(path)
  const vendors = groupBy(tree.paths.filter(isOwn), (path) => vendored.exec(path)?.slice(0, 1) ?? [])
  const folders = [...vendors].filter(([, files]) => files.length > 1).map(([folder]) => folder)
  const generated = tree.paths.filter(
    (path) => isOwn(path) && !vendored.test(path) && says.test(readHead(path)),
  )

  const drafts: Draft[] = []
  const [first] = generated
  if (first)
    drafts.push({
      name: 'Do not edit generated files',
      content:
        'These files are generated. Change what they are made from, and say that they need to be generated again.',
      source: first,
      ...placeIn(readHead(first), says),
      ...frozen(globsCovering(generated, tree)),
    })
  if (folders[0])
    drafts.push({
      name: 'Do not edit vendored code',
      content:
        "This is a copy of other people's code, and the next update replaces it. Make the change in our own code.",
      source: folders[0],
      ...frozen(folders.map((folder) => `${folder}/**`)),
    })
  return drafts
}

function frozen(all: string[]): Pick<Draft, 'globs' | 'checks'> {
  const globs = all.slice(0, mostGlobs)
  return { globs, checks: globs.map((pattern) => ({ kind: 'frozen', pattern })) }
}

/** Few globs that match these files and no other, those that match most first. */
function globsCovering(files: string[], tree: SourceTree): string[] {
  const wanted = new Set(files)
  const answers = new Map<string, boolean>()
  const isAll = (glob: string, matches: () => readonly string[]) => {
    if (!answers.has(glob)) {
      const paths = matches()
      answers.set(glob, paths.length > 1 && paths.every((path) => wanted.has(path)))
    }
    return answers.get(glob)
  }
  function globOf(path: string): string {
    const [ending] = /[._](pb|pb2|gen|generated|g)[._].*/.exec(fileNameOf(path)) ?? []
    if (ending && isAll(ending, () => tree.paths.filter((each) => each.endsWith(ending))))
      return `**/*${ending}`
    let glob = path
    for (let folder = folderOf(path); folder; folder = folderOf(folder))
      if (isAll(`${folder}/`, () => tree.filesBelow(folder))) glob = `${folder}/**`
    return glob
  }
  return [...groupBy(files, (path) => [globOf(path)])]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([glob]) => glob)
}
