import './shipping.css'
import GitBranch from 'virtual:icons/git-branch'
import { Index, Show } from 'solid-js'
import type { ChatSummary } from '#core/protocol/chat-calls'
import { workFacts, type WorkFact } from '#core/worktrees/work'

export function Facts(props: { facts: WorkFact[] }) {
  return (
    <Index each={props.facts}>
      {(fact) => (
        <span class="work-fact" data-tone={fact().tone}>
          {fact().text}{' '}
        </span>
      )}
    </Index>
  )
}

/** A chat's branch, the size of its change, its checks and its pull request. */
export function WorkLine(props: { chat: ChatSummary }) {
  return (
    <Show when={props.chat.work}>
      {(work) => (
        <span class="work-line grow muted small">
          <span class="work-branch">
            <GitBranch aria-hidden="true" />
            <span class="truncate">{props.chat.branch} </span>
          </span>
          <Facts facts={workFacts(work())} />
        </span>
      )}
    </Show>
  )
}
