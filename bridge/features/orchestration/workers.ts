import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { widenings } from '#core/permissions/widening'
import { limits } from '#core/protocol/limits'
import { backendNamed, backends } from '../../agents/backends'
import { confine, displayPath, expandHome, isInside, realPath } from '../../base/paths'
import type { Chat } from '../../chats/chat'
import { createOffshoot } from '../../chats/commands/offshoots'
import { refuseMalformed } from '../../chats/commands/permission-commands'
import type { Engine } from '../../chats/engine'
import { askPerson, powersOfFolder } from './authority'
import { limitsOf } from './narrowing'
import { link, watchesWith } from './ties'

export interface NewWorker {
  workingDir?: string
  task?: string
  delegatedScope?: string[]
  agent?: string
  model?: string
}

/** An empty chat that may do what its maker may, and no more. Nothing is made if anything is refused. */
export async function createWorker(engine: Engine, maker: Chat, wanted: NewWorker): Promise<Chat> {
  const depth = (maker.memory.data.depth ?? 0) + 1
  if (depth > limits.workerDepth)
    throw new Error(
      `Limit reached. Workers go ${limits.workerDepth} levels deep, so this chat can make none. Do the work here.`,
    )
  const answerer = answererFor(maker, wanted)
  const scope = [...new Set(wanted.delegatedScope)]
  refuseMalformed(scope)
  const folder = wanted.workingDir ? folderFor(engine, maker, wanted.workingDir) : maker.cwd
  const gained = powersOfFolder(engine, maker, folder)
  if (gained.length > 0) {
    const reason = `A worker there may do more than this chat: it ${gained.join(', ')}.`
    await askPerson(engine, maker, 'WorkerFolder', { folder }, reason)
  }
  const { lent, agreed } = await settleScope(engine, maker, scope)
  engine.orchestration.refuseIfCancelled(maker)
  engine.orchestration.budgets.spendOnWorker(maker)

  const worker = createOffshoot(engine.chats, maker, {
    fields: {
      ...answerer,
      working_dir: displayPath(maker.project.path, folder),
      delegated_scope: scope.length > 0 ? scope : undefined,
    },
  })
  worker.powers.confirmScope([...lent, ...agreed])
  const makerLimits = limitsOf(maker)
  worker.remember({
    madeBy: maker.id,
    depth,
    lentScope: lent,
    makerLimits,
    grants: makerLimits.refusals,
    context: [],
  })
  const watch = { id: worker.id, path: worker.shownPath, hasBegun: false }
  maker.remember({ watches: watchesWith(maker.memory, worker.id, watch) })
  await link(maker, worker, wanted.task)
  return worker
}

function answererFor(maker: Chat, { agent, model }: NewWorker) {
  const backend = agent ? backendNamed(agent) : maker.backend
  if (!backend)
    throw new Error(
      `There is no agent named ${agent}. Choose from: ${backends.map(({ id }) => id).join(', ')}.`,
    )
  if (model && !(/^\w\S*$/.test(model) && (model === 'default' || backend.takesModel(model))))
    throw new Error(`"${model}" is not a model of ${backend.name}.`)
  const isSame = backend === maker.backend
  return {
    agent: backend.id,
    model: model || (isSame ? maker.field('model') : undefined),
    effort: isSame ? maker.field('effort') : undefined,
  }
}

function folderFor({ projects, gate }: Engine, maker: Chat, given: string): string {
  const root = maker.project.path
  const folder = realPath(resolve(root, expandHome(given)))
  if (folder === undefined || !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`There is no folder ${given} in ${root}. Make it, or its worktree, first.`)
  if (folder !== maker.cwd && projects.containing(folder)?.id !== maker.projectId)
    throw new Error(`${given} is neither in this project nor one of its worktrees.`)
  const denial = gate.denialOf(maker, { tool: 'Read', input: { file_path: folder } })
  if (denial) throw new Error(`This chat may not read ${given}. ${denial}`)
  return isInside(root, folder) ? confine(root, folder) : folder
}

/** Entries that the maker may use unasked are lent. The others count only once the person has agreed. */
async function settleScope(engine: Engine, maker: Chat, scope: string[]) {
  const { permissions } = maker.powers
  const lent = scope.filter(
    (entry) =>
      permissions.mode === 'bypassPermissions' ||
      (permissions.ask.length === 0 &&
        widenings({ ...permissions, allow: [entry] }, permissions).length === 0),
  )
  const beyond = scope.filter((entry) => !lent.includes(entry))
  if (beyond.length === 0 || engine.settings.get('agent.orchestration.delegated_approval') !== 'scoped')
    return { lent, agreed: [] }
  const reason = 'This chat wants to approve these for a new worker without asking you.'
  await askPerson(engine, maker, 'DelegatedScope', { scope: beyond.toSorted().join('\n') }, reason)
  return { lent, agreed: beyond }
}
