import { createMemo, createSignal, For, Show } from 'solid-js'
import type { ScopeLevel } from '#core/map/choices'
import type { MapHeads } from '#core/map/map-heads'
import { scopeSuggestion, type ScopeSuggestion } from '#core/map/scope-suggestions'
import { capitalized } from '#core/text/capitalized'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { Card } from '../ui/Card'
import { Select } from '../ui/Select'

/** The next ones move up as these are dealt with. */
const mostShown = 10

export function ScopeSuggestions(props: { projectId: string; heads: MapHeads }) {
  // Not stored: they return the next time the screen opens.
  const [dismissed, setDismissed] = createSignal<string[]>([])
  const suggestions = createMemo(() => {
    const found = new Map<string, ScopeSuggestion>()
    const { heads } = props
    const left = new Set(dismissed())
    for (const node of heads.nodesByName()) {
      const suggestion = left.has(node.id) ? undefined : scopeSuggestion(heads, node)
      if (suggestion && found.set(node.id, suggestion).size === mostShown) break
    }
    return found
  })
  return (
    <Show when={suggestions().size > 0}>
      <div class="scope-suggestions">
        <Card title="Scope Suggestions">
          <ul>
            <For each={[...suggestions().keys()]}>
              {(id) => (
                <Show when={suggestions().get(id)}>
                  {(suggestion) => (
                    <Suggestion
                      projectId={props.projectId}
                      suggestion={suggestion()}
                      onDismiss={() => setDismissed([...dismissed(), id])}
                    />
                  )}
                </Show>
              )}
            </For>
          </ul>
        </Card>
      </div>
    </Show>
  )
}

function Suggestion(props: { projectId: string; suggestion: ScopeSuggestion; onDismiss: () => void }) {
  const { maps } = useServices()
  const [chosenLevel, setLevel] = createSignal<ScopeLevel>()
  const [typedName, setName] = createSignal<string>()
  const level = () => chosenLevel() ?? props.suggestion.level
  const name = () => typedName() ?? props.suggestion.name
  const node = () => props.suggestion.node
  const apply = () =>
    maps.update(props.projectId, `Narrow ${node().name}`, [node()], {
      scopeLevel: level(),
      scopeName: name().trim(),
    })

  return (
    <li class="row wrap">
      <div class="row suggestion-subject">
        <span class="truncate">{node().name}</span>
        <code class="grow truncate muted">{props.suggestion.glob}</code>
      </div>
      <Select
        label="Proposed level"
        options={['domain', 'feature']}
        nameOf={capitalized}
        value={level()}
        onChange={setLevel}
      />
      <input
        aria-label="Proposed scope"
        value={name()}
        onInput={(event) => setName(event.currentTarget.value)}
      />
      <Button onClick={apply}>Apply</Button>
      <Button variant="quiet" onClick={props.onDismiss}>
        Dismiss
      </Button>
    </li>
  )
}
