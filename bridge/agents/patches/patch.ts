// The `apply_patch` format of OpenAI's models. A hook shows only the patch, so what that would do is worked out here.

interface Hunk {
  /** A line that the hunk lies below. */
  anchor?: string
  /** Each starts with a space, `-` or `+`. */
  lines: string[]
  atEnd?: boolean
}

export interface FilePatch {
  action: 'Add' | 'Update' | 'Delete'
  path: string
  movedTo?: string
  hunks: Hunk[]
}

export function parsePatch(patch: string): FilePatch[] {
  const files: FilePatch[] = []
  for (const line of patch.split(/\r?\n/)) {
    const file = files.at(-1)
    // Inside an update, a leading space marks a line of the file.
    const marker = file?.action === 'Update' ? line.trimEnd() : line.trim()
    const [, action, path] = /^\*\*\* (Add|Update|Delete) File: (.+)$/s.exec(marker) ?? []
    if (action && path) files.push({ action: action as FilePatch['action'], path, hunks: [] })
    else if (marker === '*** End Patch') break
    else if (!file) continue
    else if (marker.startsWith('*** Move to: ')) file.movedTo = marker.slice('*** Move to: '.length)
    else if (/^@@( |$)/.test(marker)) file.hunks.push({ anchor: marker.slice(3) || undefined, lines: [] })
    else {
      const hunk = file.hunks.at(-1)
      if (hunk && marker === '*** End of File') hunk.atEnd = true
      else if (hunk && !hunk.atEnd) hunk.lines.push(line || ' ')
      else if (line !== '') file.hunks.push({ lines: [line] })
    }
  }
  return files
}

/** These files' patch in the strictest spelling. */
export function patchText(files: FilePatch[]): string {
  const sections = files.flatMap((file) => {
    const heading = `*** ${file.action} File: ${file.path}`
    if (file.action === 'Delete') return heading
    if (file.action === 'Add') return [heading, ...addedLines(file.hunks)]
    const hunks = file.hunks.flatMap(({ anchor, lines, atEnd }) => [
      anchor === undefined ? '@@' : `@@ ${anchor}`,
      ...lines,
      ...(atEnd ? ['*** End of File'] : []),
    ])
    return [heading, ...(file.movedTo ? [`*** Move to: ${file.movedTo}`] : []), ...hunks]
  })
  return joined(['*** Begin Patch', ...sections, '*** End Patch'])
}

const addedLines = (hunks: Hunk[]) =>
  hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith('+')))

const plain = (line: string) =>
  line
    .trim()
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, ' ')

/** Codex tries each over the whole rest of the file before the next, looser one. */
const readings = [
  (line: string) => line,
  (line: string) => line.trimEnd(),
  (line: string) => line.trim(),
  plain,
]

function find(lines: string[], wanted: string[], from: number): number | undefined {
  for (const read of readings) {
    const sought = wanted.map(read)
    for (let at = from; at + sought.length <= lines.length; at++) {
      if (sought.every((line, offset) => read(lines[at + offset] ?? '') === line)) return at
    }
  }
  return undefined
}

const sideOf = (lines: string[], without: string) =>
  lines.filter((line) => !line.startsWith(without)).map((line) => line.slice(1))
const joined = (lines: string[]) => lines.map((line) => `${line}\n`).join('')

/** A file's text after its patch; undefined if a hunk is not found. Both texts have `\n` line ends. */
export function patched(before: string, { action, hunks }: FilePatch): string | undefined {
  if (action === 'Delete') return ''
  if (action === 'Add') return joined(addedLines(hunks).map((line) => line.slice(1)))

  const lines = before === '' ? [] : before.replace(/\n$/, '').split('\n')
  let [result, appended, copied, from] = ['', '', 0, 0]
  for (const hunk of hunks) {
    const anchor = hunk.anchor === undefined ? from - 1 : find(lines, [hunk.anchor], from)
    if (anchor === undefined) return undefined
    from = anchor + 1
    if (hunk.lines.every((line) => line.startsWith('+'))) {
      appended += joined(sideOf(hunk.lines, '-'))
      continue
    }
    const locate = (steps: string[]) => {
      const old = sideOf(steps, '+')
      const at = find(lines, old, hunk.atEnd ? Math.max(from, lines.length - old.length) : from)
      return at === undefined ? undefined : { at, steps }
    }
    // A last empty line may stand for the end of the file.
    const lastOld = hunk.lines.findLastIndex((line) => !line.startsWith('+'))
    const found =
      locate(hunk.lines) ??
      (hunk.lines[lastOld]?.length === 1 ? locate(hunk.lines.toSpliced(lastOld, 1)) : undefined)
    if (!found) return undefined

    result += joined(lines.slice(copied, found.at))
    from = found.at
    for (const step of found.steps) {
      if (step.startsWith('+')) result += `${step.slice(1)}\n`
      else if (step.startsWith('-')) from++
      else result += `${lines[from++]}\n`
    }
    copied = from
  }
  return result + joined(lines.slice(copied)) + appended
}
