import { borrowedFolderOf } from '../own-voice'
import type { SourceTree } from './source-tree'

const codes =
  'ar bg bn ca cn cs da de el es fa fi fr he hi hu id it ja jp ko kr ms nb nl no pl pt ro ru sk sv th tr tw uk ur vi zh'
const language = `(?:${codes.replaceAll(' ', '|')})(?:[-_][a-z]{2,4})?`
const languageFolder = new RegExp(`(?<=^|/)((?:i18n|l10n|locales?|translations?)/)?${language}/`, 'gi')
const languageEnding = new RegExp(`[._-]${language}(?=\\.\\w+$)`, 'i')

/** Why Import lists a file under "Not this project's own", in words for a person. Undefined for any other file. */
export function whyBorrowed(path: string, tree: SourceTree): string | undefined {
  const folder = borrowedFolderOf(path)
  if (folder) return `It lies in ${folder}/, so it was written for another project or for a test.`
  return isTranslation(path, tree) ? 'It is a copy in another language.' : undefined
}

/** A language in the path is not enough, since a project may write only in Japanese: an original must exist too. */
function isTranslation(path: string, tree: SourceTree): boolean {
  const originals = ['', '.en'].map((ending) => path.replace(languageEnding, ending))
  for (const { 0: folder, 1: shelf, index } of path.matchAll(languageFolder)) {
    if (shelf) return true
    for (const english of ['', 'en/', 'en-US/', 'en-us/', 'en_US/'])
      originals.push(path.slice(0, index) + english + path.slice(index + folder.length))
    // `docs/ja/AGENTS.md` is the root's.
    if (/^docs?\/$/i.test(path.slice(0, index))) originals.push(path.slice(index + folder.length))
  }
  return originals.some((original) => original !== path && tree.hasFile(original))
}
