import { paragraphs } from '../../../text/lists'
import { checkboxesOf, noTasks, numbered } from '../checkboxes'
import type { Format } from '../format'
import { shortName } from '../item-text'
import { offerPhase, offerTicket, uniqueKeys } from '../offer'

/** A list that belongs to no tool. Only the one at the root is surely the project's open work. */
export const taskLists: Format = {
  owns: (path) => /(^|\/)(todos?|tasks)\.md$/i.test(path),
  read(source, tree) {
    const { body } = tree.markdown(source)
    const boxes = checkboxesOf(body)
    if (boxes.length === 0) return noTasks(body)
    const aside = source.includes('/') && {
      selected: false,
      note: 'No tool that Vibeward knows keeps this list.',
    }
    const unique = uniqueKeys()
    const tickets = boxes.map(({ text, details, status }) =>
      offerTicket({
        source,
        key: unique(`${source}#${numbered(text).number ?? text}`),
        name: shortName(text),
        content: paragraphs(text, details),
        status,
        phase: source,
        ...aside,
      }),
    )
    return [offerPhase({ source, key: source, name: source, ...aside }), ...tickets]
  },
}
