import { Match, Show, Switch, type JSX } from 'solid-js'
import { addressOfPlace } from '#core/chat/file-places'
import { diffLinesOf } from '#core/chat/diffs/diff-lines'
import type { ToolOutcome, ToolRun } from '#core/chat/reply/events'
import type { Correction } from '#core/rules/drafts/corrections'
import { diffText } from '#core/text/diff-text'
import { MakeRule } from '../../context/MakeRule'
import { CodeBlock } from '../../ui/CodeBlock'
import { DiffView } from '../../ui/DiffView'
import LongMarkdown from '../../ui/LongMarkdown'
import { Terminal } from '../../ui/Terminal'
import { Terms } from '../../ui/Terms'
import type { OpenChat } from '../open-chat'
import { useShortPaths } from './tool-words'

type Tool = ToolRun & ToolOutcome

const numberedLine = /^ *(\d+)[\t→]/
/** These answer in prose. */
const talkers = new Set(['Agent', 'Task', 'WebFetch', 'WebSearch'])

function textIn({ input }: Tool, key: string): string | undefined {
  return typeof input[key] === 'string' ? input[key] : undefined
}

/** For an edit that did not run, or whose CLI gave no diff. Its line numbers are not the file's. */
function proposedDiff(tool: Tool): string | undefined {
  const [before, after] = [textIn(tool, 'old_string'), textIn(tool, 'new_string')]
  if (before === undefined || after === undefined) return undefined
  const ended = (text: string) => text && text.replace(/\n?$/, '\n')
  return diffText(ended(before), ended(after), { timeout: 200 })
}

/** The lines of a Read, without the numbers and notes that were put in for the model. */
function readLines({ name, output, isError }: Tool): { code: string; first: number } | undefined {
  const first = name === 'Read' && !isError && numberedLine.exec(output)?.[1]
  if (!first) return undefined
  const lines = output.split('\n').filter((line) => numberedLine.test(line))
  return {
    code: lines
      .map((line) => line.replace(numberedLine, ''))
      .join('\n')
      .trimEnd(),
    first: Number(first),
  }
}

/** An opened call: what it was given, in the form that suits it, then `children`, then what came of it. */
export default function ToolForm(props: {
  chat: OpenChat
  tool: Tool
  children?: JSX.Element
  isAnswered?: boolean
}) {
  const short = useShortPaths(props.chat)
  const text = (key: string) => textIn(props.tool, key)
  const language = () => text('file_path')?.split('.').at(-1)
  const isDone = () => !props.tool.isError && !props.tool.stop
  const diff = () => props.tool.diff ?? proposedDiff(props.tool)
  const line = () =>
    readLines(props.tool)?.first ??
    diffLinesOf(props.tool.diff ?? '').find(({ kind }) => kind === 'added')?.new
  // "The file has been updated" adds nothing to its diff, nor a subagent's result to its own last words.
  const speaksForItself = () =>
    readLines(props.tool) ||
    (isDone() && (props.isAnswered || ['Edit', 'Write', 'Delete'].includes(props.tool.name)))
  function correction(): Correction | undefined {
    const [command, file] = [text('command'), text('file_path')]
    const said = /^You denied it: (.*)/s.exec(props.tool.denial ?? '')?.[1] ?? ''
    if (command) return { kind: 'command', command, said }
    return file && props.tool.name !== 'Read' ? { kind: 'write', file: short(file), said } : undefined
  }
  const output = () =>
    short(props.tool.output.replace(/^Exit code \d+\n?/, (said) => (props.tool.exitCode ? '' : said)))

  return (
    <>
      <Show when={text('file_path')}>
        {(path) => (
          <a class="tool-file mono small" href={addressOfPlace({ path: short(path()), line: line() })}>
            {short(path())}
          </a>
        )}
      </Show>
      <Switch fallback={<Inputs input={props.tool.input} short={short} />}>
        <Match when={diff()}>
          {(found) => (
            <div class="tool-diff" classList={{ unnumbered: !props.tool.diff }}>
              <DiffView diff={found()} language={language()} />
            </div>
          )}
        </Match>
        <Match when={readLines(props.tool)}>
          {(read) => <CodeBlock code={read().code} language={language()} firstLine={read().first} />}
        </Match>
        <Match when={props.tool.name === 'Write' && text('content')}>
          {(content) => (
            <CodeBlock code={content().replace(/\n$/, '')} language={language()} firstLine={1} lines={12} />
          )}
        </Match>
        <Match when={text('command')}>{(command) => <CodeBlock code={command()} language="sh" />}</Match>
        <Match when={['Agent', 'Task'].includes(props.tool.name) && text('prompt')}>
          {(task) => (
            <section class="tool-task" aria-label="Task">
              <LongMarkdown text={task()} />
            </section>
          )}
        </Match>
      </Switch>
      {props.children}
      <Switch fallback={<Terminal text={output()} startsAtEnd={props.tool.isError} />}>
        <Match when={props.tool.denial}>
          <p class="plain-text">{props.tool.denial}</p>
          <Show when={correction()}>
            {(denied) => (
              <div>
                <MakeRule chatId={props.chat.id} correction={denied()} />
              </div>
            )}
          </Show>
        </Match>
        <Match when={speaksForItself()}>{null}</Match>
        <Match when={output().trim() === ''}>
          <p class="muted small">No output.</p>
        </Match>
        <Match when={props.tool.stop ?? (isDone() && talkers.has(props.tool.name))}>
          <LongMarkdown text={props.tool.output} />
        </Match>
      </Switch>
      <Show when={props.tool.exitCode !== undefined}>
        <p class="muted small">Exit code {props.tool.exitCode}</p>
      </Show>
    </>
  )
}

function Inputs(props: { input: Tool['input']; short: (text: string) => string }) {
  const entries = () => Object.entries(props.input).filter(([key]) => key !== 'file_path')
  const shown = (value: unknown) =>
    props.short((typeof value === 'string' ? value : JSON.stringify(value, null, 2)).slice(0, 20_000))
  return (
    <Show when={entries().length > 0}>
      <Terms class="of-code small" terms={entries().map(([key, value]) => [key, shown(value)])} />
    </Show>
  )
}
