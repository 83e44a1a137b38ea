// What can be told of a search without running it. It keeps `grep -r TODO .` from asking about a `.env` that has no TODO.
import type { Search } from './parts'
import { alternativesOf } from './wildcard'

/**
 * Words of which every matching line holds one, in whichever dialect the pattern is read: the letters that each
 * alternative begins with. Undefined if some alternative begins with none.
 */
function requiredWords(pattern: string): string[] | undefined {
  const hasOptionalGroup = /\)\\?[*?{]/.test(pattern)
  const start = hasOptionalGroup ? /^(?:\^|\\[b<])*/ : /^(?:\^|\\[b<]|\()*/
  const words = pattern.split(/[|\n]/).map((alternative) => {
    // A quantifier may take the last letter away.
    const [, word = '', quantifier] = /^([\w@/-]*)(\+*\\?[*?{])?/.exec(alternative.replace(start, '')) ?? []
    return quantifier ? word.slice(0, -1) : word
  })
  return words.includes('') ? undefined : words
}

/** No `patterns` stands for a search that may print any line, and no `globs` for one of all files. */
export function searchFor(patterns: string[], globs: string[]): Search {
  const words = patterns.map(requiredWords)
  const names = globs.flatMap((glob) => alternativesOf(glob) ?? ['*']).map((glob) => glob.replace(/.*\//, ''))
  return {
    words: words.length > 0 && !words.includes(undefined) ? words.flatMap((each) => each ?? []) : undefined,
    names: names.length > 0 && !names.includes('') ? names : undefined,
  }
}
