/** A file as a reply or a command's output names it. */
export interface FilePlace {
  path: string
  line?: number
}

/** Without a folder, only these endings tell a file from a host or a property. */
const sourceEnding =
  /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|lua|php|swift|scala|exs?|zig|[ch](pp)?|cc|cs|sh|sql|s?css|html|vue|svelte|jsonc?|ya?ml|toml|mdx?|txt|proto)$/
const lineSuffix = /(?::(\d+)(?:[:-]\d+)?|#L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$/
const withLine = /(?<![\w./:@~\\-])[\w./@~+-]{1,300}\.[a-z]\w{0,9}(?::\d+|#L\d+)/gi

function placeOf(written: string): FilePlace {
  const [suffix = '', afterColon, afterHash] = lineSuffix.exec(written) ?? []
  const line = Number(afterColon ?? afterHash) || undefined
  return { path: written.slice(0, written.length - suffix.length), line }
}

const isFileName = (path: string) => (path.includes('/') ? /[^/.]\.[a-z]\w{0,9}$/i : sourceEnding).test(path)

/** The target of a Markdown link, unless it is an address, a site's page or a heading. */
export function linkedPlace(href: string): FilePlace | undefined {
  let written = href.replace(/^file:\/\//, '')
  try {
    written = decodeURI(written)
  } catch {
    // The % is part of the name.
  }
  const { path, line } = placeOf(written)
  const isPage = line === undefined && /^\/[^.]*$/.test(path)
  return isPage || /^($|[#?]|\/\/)|:/.test(path) ? undefined : { path: path.replace(/#.*/, ''), line }
}

/** Text cut into the files that it names and what lies between. A name needs a line number, or a line to itself. */
export function splitAtPlaces(text: string, { isCode = false } = {}): { text: string; place?: FilePlace }[] {
  const alone = /^[\p{L}\p{N}_./@~+()[\]-]{1,300}(?::\d+(?:[:-]\d+)?)?$/gmu
  const pattern = isCode ? new RegExp(`${alone.source}|${withLine.source}`, 'gmiu') : withLine
  const pieces: ReturnType<typeof splitAtPlaces> = []
  let from = 0
  for (const { 0: written, index } of text.matchAll(pattern)) {
    const place = placeOf(written)
    if (!isFileName(place.path)) continue
    pieces.push({ text: text.slice(from, index) }, { text: written, place })
    from = index + written.length
  }
  return [...pieces, { text: text.slice(from) }].filter((piece) => piece.text !== '')
}

/** Relative to the open chat, which shows the file over itself. */
export const addressOfPlace = ({ path, line }: FilePlace) =>
  `?${new URLSearchParams({ file: path, ...(line && { line: String(line) }) }).toString()}`
