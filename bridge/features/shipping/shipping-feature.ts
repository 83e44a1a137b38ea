import { runningChecks } from '#core/worktrees/steps'
import { inBackground } from '../../base/log'
import type { Chat } from '../../chats/chat'
import { bindCommands } from '../../chats/command'
import type { Feature } from '../../chats/feature'
import type { BranchNeeds } from '../../rules/branch-verdict'
import { branchOf, Branches } from './branches'
import { draftOf } from './drafting'
import { measure } from './measuring'
import { shippingCommands } from './shipping-commands'
import { BranchWatcher } from './watching'

/** What becomes of a chat's branch: its size and checks in lists, its pull request, and its merge. */
export function shippingFeature(given: BranchNeeds, ticketsChanged: (projectId: string) => void): Feature {
  const [{ chats }, branches] = [given, new Branches(given, ticketsChanged)]
  const needs = { ...given, branches }
  const watch = new BranchWatcher(needs)

  const follow = (chat: Chat) => chat.worktree && branches.follow(chat, chat.worktree)
  function look(chat: Chat): void {
    follow(chat)
    if (branchOf(chat.stored)) inBackground('Looking at a branch', measure(needs, chat.stored))
  }

  chats.on('opened', (chat) => {
    if (branchOf(chat.stored)) branches.keep(chat.stored)
    else follow(chat)
    let wasChecking = false
    chat.on('state', () => {
      const isChecking = chat.working === runningChecks
      if (wasChecking && !isChecking) look(chat)
      wasChecking = isChecking
    })
  })
  chats.on('reviewed', (chat, after) => after !== branchOf(chat.stored)?.seen?.after && look(chat))
  chats.on('changedTree', (chat) => {
    const work = branchOf(chat.stored)?.work
    if (work && !work.merge && !work.pullRequest) branches.drop(chat.stored)
    look(chat)
  })
  chats.on('merged', (chat, { base, commit }) => {
    follow(chat)
    branches.noteTicket(chat)
    branches.change(chat.stored, {}, { base, merge: { commit, at: Date.now() } })
  })
  chats.on('removed', (id) => branches.forget(id))

  return {
    commands: bindCommands(needs, shippingCommands),
    handlers: { 'chat.pullRequestDraft': ({ id }) => draftOf({ ...needs, chat: chats.get(id) }) },
    turn: { context: (chat) => branches.noteTicket(chat), ended: look },
    view: { summary: (stored) => branches.summaryOf(stored) },
    start() {
      for (const stored of chats.library.all().filter(branchOf)) branches.keep(stored)
      watch.start()
    },
    stop() {
      watch.stop()
      return branches.inOrder(async () => {})
    },
  }
}
