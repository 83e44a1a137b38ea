/** The languages that share their tools and their idioms. */
export const stacks = {
  javascript: ['ts', 'tsx', 'mts', 'js', 'jsx', 'mjs', 'cjs'],
  python: ['py'],
  go: ['go'],
  rust: ['rs'],
  java: ['java'],
}
export type Stack = keyof typeof stacks

const stackByEnding = new Map(
  Object.entries(stacks).flatMap(([stack, endings]) => endings.map((ending) => [ending, stack as Stack])),
)
const endingOf = (path: string) => path.slice(path.lastIndexOf('.') + 1)

export const stackOf = (path: string) => stackByEnding.get(endingOf(path))

/** The one with the most files first. A few scripts in another language do not make a stack. */
export function stacksOf(paths: readonly string[]): Stack[] {
  const counts = new Map<Stack, number>()
  for (const stack of paths.flatMap((path) => stackOf(path) ?? []))
    counts.set(stack, (counts.get(stack) ?? 0) + 1)
  const sorted = [...counts].sort((a, b) => b[1] - a[1])
  return sorted.filter(([, count]) => count * 10 >= sorted[0]![1]).map(([stack]) => stack)
}

export function codeGlob(wanted: Stack[], folder = ''): string {
  const endings = wanted.flatMap((stack) => stacks[stack])
  return `${folder && `${folder}/`}**/*.${endings.length > 1 ? `{${endings.join(',')}}` : endings[0]}`
}

export const testGlobs = [
  '**/{test,tests,__tests__,e2e,benches}/**',
  '**/*{.test.*,.spec.*,_test.*}',
  '**/{test_*.py,tests.rs}',
]
