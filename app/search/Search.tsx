import './search.css'
import { useLocation, useNavigate } from '@solidjs/router'
import SearchIcon from 'virtual:icons/search'
import { createEffect, createMemo, createSignal, For, Index, Match, on, Show, Switch } from 'solid-js'
import { isLongEnough, itemTypes, mostResults, shortestQuery, type ItemType } from '#core/map/search-items'
import { coalesced } from '#core/protocol/one-at-a-time'
import { messageOf } from '#core/text/message-of'
import type { SearchAnswer, SearchResult } from '../../workers/search-worker'
import { useServices } from '../services'
import { ProblemBanner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { createHalfTyped } from '../ui/half-typed'
import { Screen } from '../ui/Screen'
import { isComposing } from '../ui/shortcuts'
import { Result } from './Result'

const groups: Record<ItemType, { name: string; path: string }> = {
  project: { name: 'Projects', path: '/spec' },
  phase: { name: 'Phases', path: '/phases' },
  ticket: { name: 'Tickets', path: '/tickets' },
  node: { name: 'Context nodes', path: '/context' },
  chat: { name: 'Chats', path: '/chats' },
}

export default function Search() {
  const { search, projects } = useServices()
  const navigate = useNavigate()
  const place = useLocation()
  let input!: HTMLInputElement
  const [typed, setQuery] = createHalfTyped<string>('search')
  const query = () => typed() ?? ''
  const [type, setType] = createSignal<ItemType>()
  const [answer, setAnswer] = createSignal<SearchAnswer>()
  const [cursor, setCursor] = createSignal(0)
  let asking: Promise<void> | undefined

  // One question at a time, so that fast typing never queues up answers that nobody will see.
  const ask = coalesced(async () => {
    const asked = query()
    const found = await search
      .search(asked, type())
      .catch((error: unknown) => ({ groups: [], problem: messageOf(error) }))
    setAnswer(isLongEnough(asked) ? found : undefined)
  })
  createEffect(on([query, type, search.changes], () => void (asking = ask())))
  createEffect(on([query, type], () => setCursor(0)))

  const grouped = () => answer()?.groups ?? []
  const results = createMemo(() => grouped().flat())

  function pathOf({ type: found, id, projectId, excerpt: { text, marks } }: SearchResult): string {
    if (found === 'project') return `/spec/${id}`
    if (found !== 'chat') return projects.pathTo(groups[found].path, projectId, id)
    const find = marks.map((mark) => text.slice(...mark)).join(' ')
    return `/chats/${encodeURIComponent(id)}${find && `?${new URLSearchParams({ find, near: text }).toString()}`}`
  }

  function show(option: ItemType | undefined): void {
    setType(option)
    input.focus()
  }

  async function onKeyDown(event: KeyboardEvent): Promise<void> {
    if (isComposing(event)) return
    if (event.key === 'Escape') input.blur()
    if (event.key === 'Enter') {
      await asking
      const result = results()[cursor()]
      if (result) navigate(pathOf(result))
    }
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (step === undefined || results().length === 0) return
    event.preventDefault()
    setCursor((cursor() + step + results().length) % results().length)
    document.querySelector('.search-result[aria-current=true]')?.scrollIntoView({ block: 'nearest' })
  }

  // Ctrl+K on this screen leads to the same address, so only the state that comes with it is new.
  const arrival = () => place.state
  createEffect(
    on(arrival, () => {
      input.focus()
      input.select()
    }),
  )

  return (
    <Screen title="Search">
      <div class="search-bar stack">
        <input
          ref={input}
          type="search"
          aria-label="Search"
          placeholder="Search every project"
          autocomplete="off"
          maxLength={2000}
          value={query()}
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={(event) => void onKeyDown(event)}
        />
        <div class="row wrap" role="group" aria-label="Types">
          <For each={[undefined, ...itemTypes]}>
            {(option) => (
              <Button variant="quiet" aria-pressed={type() === option} onClick={() => show(option)}>
                {option ? groups[option].name : 'All'}
              </Button>
            )}
          </For>
        </div>
      </div>
      <ProblemBanner text={answer()?.problem} />
      <div class="search-results">
        <Switch>
          <Match when={!isLongEnough(query())}>
            <EmptyState title={`Type at least ${shortestQuery} characters`} icon={SearchIcon}>
              <p>Search covers every project's spec, phases, tickets, context nodes and chats.</p>
            </EmptyState>
          </Match>
          <Match when={!answer()}>
            <p class="search-note muted slow">Reading your projects…</p>
          </Match>
          <Match when={results().length === 0}>
            <EmptyState title="Nothing matches">
              <p>
                {type()
                  ? 'Try other words, or choose All.'
                  : 'Try other words: any one of them is enough to match.'}
              </p>
            </EmptyState>
          </Match>
          <Match when={true}>
            <Index each={grouped()}>
              {(group) => {
                const name = () => groups[group()[0]?.type ?? 'node'].name
                return (
                  <section aria-label={name()}>
                    <h2>{name()}</h2>
                    <Index each={group()}>
                      {(result) => (
                        <Result
                          result={result()}
                          path={pathOf(result())}
                          current={results()[cursor()] === result()}
                        />
                      )}
                    </Index>
                  </section>
                )
              }}
            </Index>
            <Show when={results().length === mostResults}>
              <p class="search-note muted small">
                These are the best {mostResults}. Refine the query for others.
              </p>
            </Show>
          </Match>
        </Switch>
      </div>
      <p class="visually-hidden" aria-live="polite">
        {results()[cursor()] && `Result ${cursor() + 1} of ${results().length}`}
      </p>
    </Screen>
  )
}
