const mostSigns = 4000
const longestLine = 300
const lastLines = 12
/** Before and after a line that tells of a failure. */
const [linesBefore, linesAfter] = [1, 4]

const trouble =
  /error|fail|panic|assert|exception|traceback|not ok\b|expected|[✗✘×✖●]|\S:\d+:\d+|\(\d+,\d+\)/i
/** A test may have "error" in its name. */
const success = /^\s*(✓|✔|√|ok\b|PASS\b|--- PASS|=== RUN)|\b(PASSED|ok)(\s+\[ *\d+%\])?$/
// oxlint-disable-next-line no-control-regex
const terminalCodes = /\x1b\[[\d;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)/g
const inLibrary = /^\s+at .*(node_modules|node:)/

const tellsOfFailure = (line: string) => trouble.test(line) && !success.test(line)

/** As a terminal would leave them: no colours, and of a progress bar only its last state. */
export function outputLines(output: string): string[] {
  return output
    .replace(terminalCodes, '')
    .split(/\r*\n/)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1).slice(0, longestLine))
    .map((line) => line.replace(/[^\P{Cc}\t]/gu, '').trimEnd())
    .filter((line) => line !== '')
}

/** What matters of a failed command's output: its end, and what stands around its first errors. */
export function trimmedOutput(output: string): string {
  const lines = outputLines(output)
  if (lines.join('\n').length <= mostSigns) return lines.join('\n')
  const kept = new Set<number>()
  let room = mostSigns
  function keep(at: number): void {
    const line = lines[at]
    if (
      line === undefined ||
      kept.has(at) ||
      room < line.length ||
      inLibrary.test(line) ||
      success.test(line)
    )
      return
    kept.add(at)
    room -= line.length + 1
  }
  for (let back = 1; back <= lastLines && room > mostSigns * 0.7; back++) keep(lines.length - back)
  for (let at = 0; at < lines.length && room > longestLine; at++)
    if (tellsOfFailure(lines[at]!)) for (let near = -linesBefore; near <= linesAfter; near++) keep(at + near)
  if (!lines.some(tellsOfFailure)) for (let at = 0; at < lines.length && room > longestLine; at++) keep(at)

  const inOrder = [...kept].sort((a, b) => a - b)
  const shown = inOrder.flatMap((at) => (at === 0 || kept.has(at - 1) ? lines[at]! : ['…', lines[at]!]))
  return [...shown, `(${lines.length - kept.size} of ${lines.length} lines left out)`].join('\n')
}

/** Whether `now` tells of nothing that `earlier` did not. Line numbers and times may differ. */
export function isSameFailure(earlier: string, now: string): boolean {
  const gist = (line: string) =>
    line.replace(/0x[\da-f]+|\d+(\.\d+)?( ?[mµn]?s\b)?/gi, '0').replace(/\s+/g, ' ')
  const left = new Map<string, number>()
  for (const line of outputLines(earlier).map(gist)) left.set(line, (left.get(line) ?? 0) + 1)
  const lines = outputLines(now)
  return (lines.some(tellsOfFailure) ? lines.filter(tellsOfFailure) : lines).map(gist).every((line) => {
    const count = left.get(line) ?? 0
    left.set(line, count - 1)
    return count > 0
  })
}
