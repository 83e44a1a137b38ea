import { existsSync } from 'node:fs'
import { isOpenRequest } from '#core/worktrees/work'
import { log } from '../../base/log'
import type { StoredChat } from '../../chats/storage/stored-chat'
import { branchOf, type WithBranches } from './branches'
import { refsStamp } from './changes'
import { refresh } from './following'
import { measure } from './measuring'

const sweepMs = 3000
/** How long the forge's answer holds: while CI runs, and otherwise. */
const [busyMs, calmMs] = [30_000, 180_000]

/** Notices what happens to branches elsewhere. Git runs only once a ref has moved, and `gh` only for an open pull request. */
export class BranchWatcher {
  readonly #asked = new Map<string, number>()
  #timer: NodeJS.Timeout | undefined
  #isStopped = false

  constructor(private readonly needs: WithBranches) {}

  start(): void {
    if (!this.#isStopped)
      this.#timer = setTimeout(() => void this.#sweep().then(() => this.start()), sweepMs).unref()
  }

  stop(): void {
    this.#isStopped = true
    clearTimeout(this.#timer)
  }

  async #sweep(): Promise<void> {
    for (const stored of this.needs.branches.all)
      if (!this.#isStopped)
        await this.#look(stored).catch((error: unknown) => log('A branch could not be looked at', error))
  }

  async #look(stored: StoredChat): Promise<void> {
    const { projects, chats, branches } = this.needs
    const branch = branchOf(stored)
    const project = projects.list().find(({ id }) => id === stored.data.projectId)
    if (!branch || !project?.path || !project.trusted || !project.isRepository) return
    const request = branch.work.pullRequest
    if (isOpenRequest(request)) {
      const holdsMs = request.ci === 'passed' || request.ci === 'failed' || request.problem ? calmMs : busyMs
      if (Date.now() - (this.#asked.get(request.url) ?? 0) > holdsMs) {
        this.#asked.set(request.url, Date.now())
        // The chat shows why it failed.
        await refresh(this.needs, stored).catch(() => {})
      }
    }
    // A running turn has its branch measured when it ends.
    if (chats.ifOpen(stored.id)?.turn) return
    if (branch.work.merge && (branch.tree === '.' || !existsSync(branches.treeOf(stored)))) return
    if (refsStamp(project.path, branch) !== branch.stamp) await measure(this.needs, stored)
  }
}
