import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs'
import { StringDecoder } from 'node:string_decoder'
import { z } from 'zod'
import type { ToolOutcome } from '#core/chat/reply/events'

const endBytes = 30_000
const liveBytes = 2000
const followMs = 250

/** What the CLI tells its host of a result, beside the text for the model. */
const Details = z
  .object({
    structuredPatch: z.array(
      z.object({
        oldStart: z.number(),
        oldLines: z.number(),
        newStart: z.number(),
        newLines: z.number(),
        lines: z.array(z.string()),
      }),
    ),
    interrupted: z.boolean(),
    backgroundTaskId: z.string(),
    /** Given where an exit code other than 0 is no failure, as grep's 1. */
    returnCodeInterpretation: z.string(),
    persistedOutputPath: z.string(),
  })
  .partial()
  .catch({})

const Report = z.object({ content: z.array(z.object({ text: z.string() })) })

export const isLeftRunning = (result: unknown) => Details.parse(result).backgroundTaskId !== undefined

export function outcomeOf(tool: string, told: ToolOutcome, result: unknown): ToolOutcome {
  const details = Details.parse(result)
  const diff = details.structuredPatch
    ?.map(
      (at) => `@@ -${at.oldStart},${at.oldLines} +${at.newStart},${at.newLines} @@\n${at.lines.join('\n')}`,
    )
    .join('\n')
  // The model's copy of a subagent's report begins with a paragraph of warnings.
  const report = /^(Agent|Task)$/.test(tool) && Report.safeParse(result).data?.content
  if (report) return { ...told, output: report.map(({ text }) => text).join('\n') }
  if (tool !== 'Bash') return diff ? { ...told, diff } : told
  const isPlainEnd =
    details.interrupted === false && !details.backgroundTaskId && !details.returnCodeInterpretation
  const code = told.isError ? /^Exit code (\d+)/.exec(told.output)?.[1] : isPlainEnd ? '0' : undefined
  // The model is given the start of a long output. A person looks for how it ended.
  const path = details.persistedOutputPath
  const end = path && readEnd(path, 0, endBytes)
  const output = end
    ? `This is the end of ${end.size.toLocaleString('en')} bytes. All of it is in ${path}\n${end.bytes.toString().replace(/^.*\n(?=[^])/, '')}`
    : told.output
  return { ...told, output, exitCode: code === undefined ? undefined : Number(code) }
}

/** The CLI streams no output, but has a command write to a file. Gives how to stop following it. */
export function followOutput(paths: string[], onText: (text: string) => void): () => void {
  const decoder = new StringDecoder()
  let from = 0
  function look(): void {
    const end = paths.map((path) => readEnd(path, from, liveBytes)).find(Boolean)
    if (!end || end.size <= from) return
    from = end.size
    onText(decoder.write(end.bytes))
  }
  look()
  const timer = setInterval(look, followMs).unref()
  return () => clearInterval(timer)
}

function readEnd(path: string, from: number, most: number): { bytes: Buffer; size: number } | undefined {
  let descriptor: number | undefined
  try {
    // The command could have put a link or a pipe in the file's place.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
    const { size } = fstatSync(descriptor)
    const bytes = Buffer.alloc(Math.max(0, Math.min(most, size - from)))
    return { bytes: bytes.subarray(0, readSync(descriptor, bytes, { position: size - bytes.length })), size }
  } catch {
    return undefined
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}
