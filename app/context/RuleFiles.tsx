import Plus from 'virtual:icons/plus'
import X from 'virtual:icons/x'
import { Index, Show } from 'solid-js'
import { globProblem, isExclusion } from '#core/map/globs'
import type { MapNode } from '#core/map/records'
import { Button, IconButton } from '../ui/Button'
import { MatchCount } from './MatchCount'

interface RuleFilesProps {
  projectId: string
  scopeLevel: MapNode['scopeLevel']
  globs: string[]
  onChange: (globs: string[]) => void
}

/** A rule's file mappings, in its sheet. */
export function RuleFiles(props: RuleFilesProps) {
  let section!: HTMLElement
  const isProjectWide = () => props.scopeLevel === 'project'
  const namesFiles = () => props.globs.some((glob) => glob.trim() !== '' && !isExclusion(glob.trim()))
  // Such a rule does nothing until it has a glob, so the field is there from the start.
  const rows = () => (props.globs.length === 0 && !isProjectWide() ? [''] : props.globs)

  function add(): void {
    if (rows().at(-1) !== '') props.onChange([...rows(), ''])
    ;[...section.querySelectorAll('input')].at(-1)?.focus()
  }

  return (
    <section ref={section} class="checks" aria-label="Files">
      <div class="row wrap checks-head">
        <h3>Files</h3>
        <p class="grow muted small">
          {namesFiles() || isProjectWide()
            ? `It governs ${namesFiles() ? 'these files' : 'every file'}. A glob that starts with ! leaves files out.`
            : 'It governs no file until a glob names some.'}
        </p>
        <Button icon={Plus} onClick={add}>
          Add glob
        </Button>
      </div>
      <Index each={rows()}>
        {(glob, at) => (
          <div class="rule-glob">
            <input
              class="mono"
              aria-label={`Glob ${at + 1}`}
              placeholder="src/auth/**"
              spellcheck={false}
              autocomplete="off"
              value={glob()}
              onInput={(event) => props.onChange(rows().with(at, event.currentTarget.value))}
            />
            <IconButton
              label="Remove glob"
              icon={X}
              onClick={() => props.onChange(rows().toSpliced(at, 1))}
            />
            <Show
              when={glob().trim() !== '' && globProblem(glob().trim())}
              fallback={<MatchCount projectId={props.projectId} glob={glob().trim()} />}
            >
              {(problem) => <p class="match-count small warns">{problem()}</p>}
            </Show>
          </div>
        )}
      </Index>
    </section>
  )
}
