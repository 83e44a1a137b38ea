import { chatFileEnding, titledStem, titleIn } from './file-names'

const longest = 72
const shortestSentence = 16
const command = /^\/([\w:-]+)(?=\s|$)/
/** These say nothing of what a chat is about. */
const housekeeping =
  /^(\/(model|effort|agent|mode|permissions?|allow|ask|deny|clear|compact|context|cost|help|new-session|save|status|usage)(\s|$)|(hi|hello|hey)\W*$)/i

/** A title made of a chat's first messages, with no model. Empty if none of them says anything. */
export function openingTitle(messages: string[]): string {
  const telling = messages.filter((text) => text !== '' && !housekeeping.test(text))
  const chosen =
    telling.find((text) => !command.test(text)) ??
    telling[0] ??
    messages.find((text) => !command.test(text)) ??
    ''
  const prose =
    chosen.replace(/^(```|~~~)[^]*?(^\1|(?![^]))/gm, '').trim() || chosen.replace(/^(```|~~~).*/gm, '')
  const plain = prose
    .replace(command, (_, name: string) => name.charAt(0).toUpperCase() + name.slice(1))
    .replace(/^(#+|>|[-*]) +/gm, '')
    .replace(/\[([^\]]+)\]\([^)]*\)/g, '$1')
    .replace(/`|\*\*|(?<=^|\s)@(file:)?(?=\S+[./])/g, '')
  const ends = [...plain.matchAll(/(?<!\b(?:e\.g|i\.e))[.?!](?=\s)|[。？！]|\n\s*\n/g)]
  const end = ends.find(({ index }) => index >= shortestSentence)
  const signs = Array.from(
    plain
      .slice(0, end && end.index + 1)
      .replace(/\s+/g, ' ')
      .trim(),
  )
  if (signs.length <= longest) return signs.join('')
  return `${signs
    .slice(0, longest)
    .join('')
    .replace(/[\s,;:]+\S{0,20}$/, '')}…`
}

/**
 * A named chat's title, and which fork it is. The file's name cannot hold every sign, so `written`, from the
 * frontmatter, gives the exact title for as long as the name still fits it.
 */
export function titleOfFile(
  fileName: string,
  written: string | undefined,
): { title?: string; fork?: string } {
  const [, stem = '', forks = ''] =
    /^(.*?)((?:-fork-\d+)*)$/s.exec(fileName.replace(chatFileEnding, '')) ?? []
  const undated = (name: string) => name.replace(/^chat-\d{8}-/, '')
  const wanted = written && undated(titledStem(written, new Date()))
  const fits = wanted && [stem, stem.replace(/_\d+$/, '')].map(undated).includes(wanted)
  return { title: fits ? written : titleIn(stem), fork: forks.match(/\d+/g)?.join('.') }
}

/** What to call a chat: its title, else the start of its first message, else `untitled`. */
export function titleOfChat(
  chat: { hasTitle: boolean; name: string; preview: string },
  untitled = chat.name,
): string {
  return chat.hasTitle ? chat.name : chat.preview || untitled
}
