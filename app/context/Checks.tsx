import Plus from 'virtual:icons/plus'
import X from 'virtual:icons/x'
import { createMemo, For, Index, Show } from 'solid-js'
import { checkKinds } from '#core/map/choices'
import { globProblem } from '#core/map/globs'
import type { Check, MapNode } from '#core/map/records'
import type { CheckPreview } from '#core/protocol/rule-calls'
import { checkProblem, readsText } from '#core/rules/checks'
import { counted } from '#core/text/numbers'
import { createQuery } from '../link/query'
import { useServices } from '../services'
import { Button, IconButton } from '../ui/Button'
import { Select } from '../ui/Select'

const kinds: Record<Check['kind'], { name: string; example: string }> = {
  text: { name: 'Forbidden text', example: 'console.log(' },
  regex: { name: 'Forbidden pattern', example: String.raw`\bparseFloat\(|: any\b` },
  code: { name: 'Forbidden code', example: 'console.log($$$)' },
  import: { name: 'Forbidden import', example: 'lodash, or src/db/**' },
  frozen: { name: 'Frozen path', example: 'migrations/2024/**' },
  command: { name: 'Forbidden command', example: 'git push --force' },
  together: { name: 'Must change too', example: 'CHANGELOG.md' },
  passes: { name: 'Command must pass', example: 'npx eslint {files}' },
}

const pauseMs = 250

interface ChecksProps {
  projectId: string
  node: MapNode
  globs: string[]
  onChange: (checks: Check[] | undefined) => void
}

export function Checks(props: ChecksProps) {
  let section!: HTMLElement
  const checks = () => props.node.checks ?? []
  const set = (all: Check[]) => props.onChange(all.length > 0 ? all : undefined)

  function add(): void {
    set([...checks(), { kind: checks().at(-1)?.kind ?? 'text', pattern: '' }])
    ;[...section.querySelectorAll('input')].at(-1)?.focus()
  }

  return (
    <section ref={section} class="checks" aria-label="Checks">
      <div class="row wrap checks-head">
        <h3>Checks</h3>
        <p class="grow muted small">An agent that breaks one is refused, or sent back to put it right.</p>
        <Button icon={Plus} onClick={add}>
          Add check
        </Button>
      </div>
      <Index each={checks()}>
        {(check, at) => (
          <div class="check" role="group" aria-label={`Check ${at + 1}`}>
            <Select
              label="Kind of check"
              options={checkKinds}
              nameOf={(kind) => kinds[kind].name}
              value={check().kind}
              onChange={(kind) => set(checks().with(at, { kind, pattern: check().pattern }))}
            />
            <input
              class="mono"
              aria-label={kinds[check().kind].name}
              placeholder={kinds[check().kind].example}
              spellcheck={false}
              autocomplete="off"
              value={check().pattern}
              onInput={(event) => set(checks().with(at, { ...check(), pattern: event.currentTarget.value }))}
            />
            <IconButton label="Remove check" icon={X} onClick={() => set(checks().toSpliced(at, 1))} />
            <Show when={check().kind === 'passes'}>
              <div class="check-when">
                <Select
                  label="When it runs"
                  options={['turn', 'merge']}
                  nameOf={(when) =>
                    when === 'turn' ? "After a turn that changed the rule's files" : 'Only before a merge'
                  }
                  value={check().when ?? 'turn'}
                  onChange={(when) =>
                    set(checks().with(at, { ...check(), when: when === 'merge' ? when : undefined }))
                  }
                />
              </div>
            </Show>
            <Preview {...props} check={check()} slot={at} />
          </div>
        )}
      </Index>
    </section>
  )
}

type Note = { text: string; warns?: boolean } & Partial<Pick<CheckPreview, 'examples' | 'unread'>>

/** What the check flags today. The bridge runs it, so no pattern can stall the page. */
function Preview(props: ChecksProps & { check: Check; slot: number }) {
  const { link, projects } = useServices()
  /** What can be said without running the check. */
  function known(): Note | undefined {
    if (props.check.pattern === '') return { text: '' }
    const problem = checkProblem(props.check)
    if (problem) return { text: problem, warns: true }
    if (props.check.kind === 'command')
      return { text: 'Any command that starts so is refused, whatever the rule governs.' }
    return projects.exchanged() ? undefined : { text: 'What this flags shows once the bridge runs.' }
  }
  function question() {
    const { projectId, slot, check, node } = props
    const globs = props.globs.filter((glob) => !globProblem(glob))
    return !known() && { projectId, slot, check, globs, nodeId: node.id, scopeLevel: node.scopeLevel }
  }
  const preview = createQuery(
    question,
    async (asked): Promise<Note | null> => {
      const found = await link.call('rules.preview', asked)
      return found && { ...described(asked.check, found), examples: found.examples, unread: found.unread }
    },
    pauseMs,
  )
  const shown = createMemo(
    (): Note =>
      known() ?? preview.value() ?? { text: preview.problem() ?? 'Checking…', warns: !!preview.problem() },
  )

  return (
    <div class="check-preview small" aria-live="polite">
      <p classList={{ warns: shown().warns }}>{shown().text}</p>
      <Show when={shown().unread}>{(unread) => <p class="warns">{unread()}</p>}</Show>
      <For each={shown().examples}>
        {({ path, line, text }) => (
          <p class="truncate mono">
            {readsText(props.check) ? `${path}:${line}` : path} <span>{text}</span>
          </p>
        )}
      </For>
    </div>
  )
}

function described({ kind }: Check, { covered, violations, files, problem }: CheckPreview) {
  if (problem) return { text: problem, warns: true }
  if (kind === 'frozen')
    return files > 0
      ? { text: `Freezes ${counted(files, 'file')}.` }
      : { text: 'No file matches yet.', warns: true }
  if (covered === 0) {
    const languages =
      kind === 'import' || kind === 'code' ? ' in TypeScript, JavaScript, Python, Go, Rust or Java' : ''
    return { text: `This rule covers no file${languages} yet. Add a glob under Files.`, warns: true }
  }
  if (kind === 'together')
    return files > 0
      ? {
          text: `Matches ${counted(files, 'file')}. One must change whenever the rule's ${counted(covered, 'file')} do.`,
        }
      : { text: 'No file matches yet.', warns: true }
  if (kind === 'passes')
    return {
      text: `Runs when any of ${counted(covered, 'file')} has changed; {files} stands for those. It runs the project's code unasked, as an agent left it.`,
    }
  if (violations === 0) return { text: `Flags nothing today, in ${counted(covered, 'file')}.` }
  return {
    text: `Flags ${counted(violations, 'place')} in ${files.toLocaleString('en')} of ${counted(covered, 'file')} today. Only new ones will count.`,
  }
}
