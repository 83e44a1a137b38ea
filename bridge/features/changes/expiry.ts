import { rmSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expiredBefore } from '../../base/days-in-use'
import { pacer } from '../../base/pacer'
import { confine, namesIn } from '../../base/paths'
import { foldersIn } from './folders'
import { keptTurnFile } from './kept-turns'
import type { ChangesNeeds } from './needs'
import { inOrder, Journals } from './revert/journal'

const entriesOf = (folder: string) => (namesIn(folder) ?? []).map((name) => join(folder, name))

/** Deletes the turns and reverts that are older than `diff.keep_days`, and the copies that nothing else needs. */
export function expire(needs: ChangesNeeds): Promise<void> {
  const { dataFolder, settings, projects } = needs
  const { watch } = needs.callChanges
  const { turns, packs, oldScratch, reverts } = foldersIn(dataFolder)
  const keptTurns = () =>
    entriesOf(turns)
      .flatMap(entriesOf)
      .filter((path) => path.endsWith('.json'))
      .map((path) => ({ path, projectId: basename(dirname(path)), patch: basename(path, '.json') }))

  async function neededContents(): Promise<string[]> {
    const [ids, pace] = [[new Journals(needs).contentIds()], pacer()]
    for (const { projectId, patch } of keptTurns()) {
      await pace()
      const { files = [], diff } = keptTurnFile(dataFolder, projectId, patch).data ?? {}
      ids.push(
        [diff, ...files.flatMap(({ before, after }) => [before?.id, after?.id])].flatMap((id) => id ?? []),
      )
    }
    return ids.flat()
  }

  return inOrder(async () => {
    const limit = expiredBefore(dataFolder, settings.get('diff.keep_days'))
    const isExpired = (path: string) => statSync(path).mtimeMs < limit
    for (const folder of [packs, reverts].flatMap(entriesOf).filter(isExpired))
      rmSync(folder, { recursive: true })
    for (const { path, projectId, patch } of keptTurns().filter((turn) => isExpired(turn.path))) {
      const project = projects.withFolders().find(({ id }) => id === projectId)
      if (project) rmSync(confine(project.path, join('.vibing/patches', patch)), { force: true })
      rmSync(path)
    }
    rmSync(oldScratch, { recursive: true, force: true })
    if (!watch.isIdle) return
    watch.rest()
    await watch.store.sweep(neededContents)
  })
}
