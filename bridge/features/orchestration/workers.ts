import { resolve } from 'node:path'
import { widenings } from '#core/permissions/widening'
import { limits } from '#core/protocol/limits'
import { backendNamed, noSuchAgent } from '../../agents/backends'
import { isDirectory } from '../../base/files'
import { confine, displayPath, expandHome, isInside, realPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { createOffshoot } from '../../chats/offshoots'
import { refuseMalformed } from '../../chats/chat-permissions'
import { limitsOf } from './narrowing'
import { gainedInFolder } from '../../chats/permissions/folder-gains'
import { refuseIfCancelled } from './cancelling'
import { link } from './links'
import type { OrchestrationNeeds } from './needs'
import { orchestrationOf } from './stored'
import { setWatch } from './watches'

export interface NewWorker {
  workingDir?: string
  task?: string
  delegatedScope?: string[]
  agent?: string
  model?: string
}

/** An empty chat that may do what its maker may, and no more. Nothing is made if anything is refused. */
export async function createWorker(needs: OrchestrationNeeds, maker: Chat, wanted: NewWorker): Promise<Chat> {
  const depth = (orchestrationOf(maker.stored).data.depth ?? 0) + 1
  if (depth > limits.workerDepth)
    throw new Error(
      `Limit reached. Workers go ${limits.workerDepth} levels deep, so this chat can make none. Do the work here.`,
    )
  const agentFields = agentFieldsFor(maker, wanted)
  const scope = [...new Set(wanted.delegatedScope)]
  refuseMalformed(scope)
  const folder = wanted.workingDir ? folderFor(needs, maker, wanted.workingDir) : maker.cwd
  const gained = gainedInFolder(needs, maker, folder)
  if (gained.length > 0) {
    const reason = `A worker there may do more than this chat: it ${gained.join(', ')}.`
    await needs.gate.askPerson(maker, 'WorkerFolder', { folder }, reason)
  }
  const { lent, agreed } = await settleScope(needs, maker, scope)
  refuseIfCancelled(maker)
  needs.deliveries.budget.spendOnWorker(maker)

  const worker = createOffshoot(needs.chats, maker, {
    fields: {
      ...agentFields,
      working_dir: displayPath(maker.project.path, folder),
      delegated_scope: scope.length > 0 ? scope : undefined,
    },
    isSeparate: true,
  })
  worker.permissions.confirmScope([...lent, ...agreed])
  const makerLimits = limitsOf(maker)
  orchestrationOf(worker.stored).save({
    madeBy: maker.id,
    depth,
    lentScope: lent,
    makerLimits,
    grants: makerLimits.refusals,
  })
  const watch = { id: worker.id, path: worker.shownPath, hasBegun: false }
  setWatch(maker.stored, worker.id, watch, 'save')
  await link(maker, worker, wanted.task)
  return worker
}

function agentFieldsFor(maker: Chat, { agent, model }: NewWorker) {
  const backend = agent ? backendNamed(agent) : maker.backend
  if (!backend) throw new Error(noSuchAgent(agent ?? ''))
  if (model && !(/^\w\S*$/.test(model) && (model === 'default' || backend.takesModel(model))))
    throw new Error(`"${model}" is not a model of ${backend.name}.`)
  const isSame = backend === maker.backend
  return {
    agent: backend.id,
    model: model || (isSame ? maker.field('model') : undefined),
    effort: isSame ? maker.field('effort') : undefined,
  }
}

function folderFor({ projects, gate }: OrchestrationNeeds, maker: Chat, given: string): string {
  const root = maker.project.path
  const folder = realPath(resolve(root, expandHome(given)))
  if (folder === undefined || !isDirectory(folder))
    throw new Error(`There is no folder ${given} in ${root}. Make it, or its worktree, first.`)
  if (folder !== maker.cwd && projects.containing(folder)?.id !== maker.projectId)
    throw new Error(`${given} is neither in this project nor one of its worktrees.`)
  const denial = gate.denialOf(maker, { tool: 'Read', input: { file_path: folder } })
  if (denial) throw new Error(`This chat may not read ${given}. ${denial}`)
  return isInside(root, folder) ? confine(root, folder) : folder
}

/** Entries that the maker may use unasked are lent. The others count only once the person has agreed. */
async function settleScope(needs: OrchestrationNeeds, maker: Chat, scope: string[]) {
  const permissions = maker.permissions.current
  const lent = scope.filter(
    (entry) =>
      permissions.mode === 'bypassPermissions' ||
      (permissions.ask.length === 0 &&
        widenings({ ...permissions, allow: [entry] }, permissions).length === 0),
  )
  const beyond = scope.filter((entry) => !lent.includes(entry))
  if (beyond.length === 0 || needs.settings.get('agent.orchestration.delegated_approval') !== 'scoped')
    return { lent, agreed: [] }
  const reason = 'This chat wants to approve these for a new worker without asking you.'
  await needs.gate.askPerson(maker, 'DelegatedScope', { scope: beyond.toSorted().join('\n') }, reason)
  return { lent, agreed: beyond }
}
