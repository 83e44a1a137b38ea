// Development tools, in the forms that only report and load no code of the project's.
// Left out are cargo, rustc, go, yarn, pnpm, mvn and gradle: a file in the project chooses which program they start.
import { noFiles, sameFor } from './reader'

const packageName = String.raw`@?\w[\w./-]*`

const reports: Record<string, string> = {
  'node bun': '-v|--version',
  'python python3': '-V|--version',
  'ruby perl php': '-v|--version',
  'java javac': '--?version',
  'gcc g++ clang make cmake deno docker gh uv nvim tsc': '--version',
  npm: String.raw`-v|--version|run|(ls|list)( (--depth=\d+|--all|--json|${packageName}))*`,
  'pip pip3': String.raw`-V|--version|list|show( ${packageName})+`,
}

export const toolReports = Object.entries(reports).flatMap(([programs, forms]) => {
  const pattern = new RegExp(`^(${forms})$`)
  const isReport = (words: string[]) => pattern.test(words.join(' '))
  return sameFor(programs, noFiles(isReport))
})
