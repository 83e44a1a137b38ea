import './review.css'
import { useNavigate, useParams } from '@solidjs/router'
import ClipboardCheck from 'virtual:icons/clipboard-check'
import { createEffect, createMemo, For, on, Show } from 'solid-js'
import { VList, type VListHandle } from 'virtua/solid'
import { decisionEdits, type Proposal } from '#core/map/review/proposal'
import { acceptCommands } from '../map/accept-commands'
import { UndoButton } from '../map/UndoButton'
import { useServices } from '../services'
import { offerCommand } from '../ui/palette'
import { Badge } from '../ui/Badge'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'
import { DiffView } from '../ui/DiffView'
import { oncePerRunOfTaps } from '../ui/double-tap'
import { EmptyState } from '../ui/EmptyState'
import { createLinkKeys } from '../ui/link-keys'
import { Screen } from '../ui/Screen'
import { subjectChanged } from '../ui/stray-input'
import { toastError } from '../ui/toast'
import { ExportButton } from './ExportButton'
import { Origin } from './Origin'
import { watchProblem } from './ReviewCount'
import { createWaiting } from '../map/waiting-proposals'

type Verdict = Parameters<typeof decisionEdits>[1]

export default function Review() {
  const { link, maps, projects } = useServices()
  const params = useParams<{ id?: string }>()
  const navigate = useNavigate()
  const projectId = createMemo(() => projects.current()?.id ?? '')
  const waiting = createWaiting(projectId)
  const proposals = () => waiting()?.proposals ?? []
  // When the open proposal is decided, the next one takes its place.
  const position = createMemo((last: number) => {
    const at = proposals().findIndex(({ id }) => id === params.id)
    return at >= 0 ? at : Math.max(0, Math.min(last, proposals().length - 1))
  }, 0)
  const current = () => proposals()[position()]
  const acceptable = () => proposals().filter(({ edits, displaces }) => edits.length > 0 && !displaces)
  let list: VListHandle | undefined
  createEffect(() => {
    const at = position()
    list?.scrollToIndex(at, { align: 'nearest' })
  })

  let footer: HTMLElement | undefined
  const currentId = createMemo(() => current()?.id)
  createEffect(on(currentId, () => subjectChanged(footer)))

  async function decide(chosen: Proposal[], verdict: Verdict): Promise<void> {
    const shown = current()
    const what = chosen.length === 1 ? chosen[0]!.title : `${chosen.length} changes`
    const edits = chosen.flatMap((proposal) => decisionEdits(proposal, verdict, waiting()!.decisions))
    const [doing, done] = verdict === 'accepted' ? ['Accept', 'Accepted'] : ['Dismiss', 'Dismissed']
    await maps.save(projectId(), `${doing} ${what}`, edits, `${done} ${what}`)
    // A command in a proposal may run only if the person saw it, which "Accept all" does not ensure.
    if (chosen.length === 1 && chosen[0] === shown) acceptCommands(link, projectId(), edits)
  }

  function decideCurrent(verdict: Verdict): void {
    const proposal = current()
    if (proposal && (verdict === 'dismissed' || proposal.edits.length > 0))
      decide([proposal], verdict).catch(toastError)
  }

  function move(by: number): void {
    const next = proposals()[position() + by]
    if (next) navigate(`/review/${next.id}`, { replace: true })
  }

  const byKey = (verdict: Verdict) => oncePerRunOfTaps(() => decideCurrent(verdict))
  offerCommand({ key: 'a' }, 'Accept this proposal', byKey('accepted'))
  offerCommand({ key: 'd' }, 'Dismiss this proposal', byKey('dismissed'))
  const onKeyDown = createLinkKeys('Next, previous proposal', move)

  const actions = (
    <>
      <Show when={proposals().length > 1}>
        <Button variant="quiet" onClick={() => decide(proposals(), 'dismissed')}>
          Dismiss all
        </Button>
        <Button
          disabled={acceptable().length === 0}
          title="Leaves those that would replace an edit of yours"
          onClick={() => decide(acceptable(), 'accepted')}
        >
          Accept all
        </Button>
      </Show>
      <UndoButton projectId={projectId()} />
      <ExportButton projectId={projectId()} />
    </>
  )

  return (
    <Screen title="Review" actions={actions}>
      <Show when={watchProblem()}>
        <Banner tone="warning">
          <p>Changes to this project's files are not being seen. {watchProblem()}</p>
        </Banner>
      </Show>
      <Show
        when={current()}
        fallback={
          <Show when={waiting()}>
            <EmptyState title="Nothing to review" icon={ClipboardCheck}>
              <p>
                Code that breaks a rule's check, what agents propose, and changes to rule files and the shared
                map wait here.
                {link.online() ? '' : ' Any made since the bridge stopped will show once it runs.'}
              </p>
            </EmptyState>
          </Show>
        }
      >
        {(proposal) => (
          <div class="review">
            <nav aria-label="Proposals" onKeyDown={onKeyDown}>
              <VList ref={(handle) => (list = handle)} data={proposals()}>
                {(row) => (
                  <a
                    href={`/review/${row.id}`}
                    replace
                    class="review-row link-row"

                    aria-current={row.id === proposal().id}
                    tabIndex={row.id === proposal().id ? 0 : -1}
                  >
                    <span class="row">
                      <span class="grow truncate">{row.title}</span>
                      <Badge tone={row.tone}>{row.label}</Badge>
                    </span>
                    <span class="truncate muted small">{row.path}</span>
                  </a>
                )}
              </VList>
            </nav>
            <article class="stack" aria-label="Proposal" tabindex="0">
              <h2>{proposal().title}</h2>
              <Show when={proposal().path}>
                <Show when={proposal().path !== proposal().title}>
                  <code class="muted">{proposal().path}</code>
                </Show>
                {/* A drift proposal, which has links, names its own cause. */}
                <Show when={!proposal().links}>
                  <Origin projectId={projectId()} path={proposal().path!} />
                </Show>
              </Show>
              <Show
                when={proposal().displaces}
                fallback={<p class="review-explanation">{proposal().explanation}</p>}
              >
                <Banner tone="warning" inset>
                  <p>{proposal().explanation}</p>
                </Banner>
              </Show>
              <Show when={proposal().links}>
                <p class="review-links">
                  <For each={proposal().links}>{({ label, href }) => <a href={href}>{label}</a>}</For>
                </p>
              </Show>
              <Show when={proposal().diff}>
                <DiffView diff={proposal().diff} />
              </Show>
              <footer ref={footer} class="row end">
                <Button
                  aria-keyshortcuts="D"
                  title="Dismiss (D)"
                  onClick={() => decide([proposal()], 'dismissed')}
                >
                  Dismiss
                </Button>
                <Show when={proposal().edits.length > 0}>
                  <Button
                    variant="primary"
                    aria-keyshortcuts="A"
                    title="Accept (A)"
                    onClick={() => decide([proposal()], 'accepted')}
                  >
                    Accept
                  </Button>
                </Show>
              </footer>
            </article>
          </div>
        )}
      </Show>
    </Screen>
  )
}
