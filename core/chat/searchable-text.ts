import { mapInSteps, type Pace } from '../text/in-steps'
import { ChatDocument, type Section } from './document'
import { parseReply } from './reply/reply-parts'
import { findSummary } from './summary'

/** What was said in a chat, without the file's own structure. */
export async function searchableText(text: string, pace: Pace): Promise<string> {
  await pace()
  const document = ChatDocument.from(text)
  const said = await mapInSteps(document.sections(), (section) => saidIn(document, section), pace)
  return [findSummary(document.preamble)?.text ?? [], ...said].flat().join('\n\n')
}

function saidIn(document: ChatDocument, section: Section): string[] {
  if (section.header.unsent) return []
  if (section.header.kind !== 'Assistant') return [document.message(section)]
  return parseReply(document.body(section)).flatMap((part) => {
    if (part.kind === 'changes') return part.files
    if (part.kind === 'tool') return [part.argument]
    return part.kind === 'text' ? [part.text] : []
  })
}
