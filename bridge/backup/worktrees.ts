import { messageOf } from '#core/text/message-of'
import { packWorktree } from '../git/worktrees/packing'
import { nameOf, Repository } from '../git/worktrees/repository'
import { ownEnvironment } from '../projects/environments'
import type { LinkedProject } from '../projects/projects'
import type { Manifest, Member } from './archive'

export const repositoryAt = ({ path }: LinkedProject) => new Repository(path, ownEnvironment())

/** Git runs only in trusted projects. A worktree that cannot be read is named, and stops nothing else. */
export async function backUpWorktrees(projects: LinkedProject[]) {
  const [worktrees, members, problems]: [Manifest['worktrees'], Member[], string[]] = [[], [], []]
  const attempt = (what: string, work: () => Promise<void>) =>
    work().catch((error: unknown) => void problems.push(`${what}: ${messageOf(error)}`))

  for (const project of projects.filter(({ trusted, isRepository }) => trusted && isRepository)) {
    const repository = repositoryAt(project)
    await attempt(project.path, async () => {
      for (const worktree of (await repository.worktrees()).filter(({ isMain }) => !isMain))
        await attempt(worktree.path, async () => {
          const packed = (await packWorktree({ repository, worktree })).map(({ pack, ...rest }) => {
            const file = `projects/${project.id}/worktrees/${members.length}.pack`
            members.push({ name: file, bytes: pack })
            return { ...rest, file }
          })
          worktrees.push({ projectId: project.id, name: nameOf(worktree), packed })
        })
    })
  }
  return { worktrees, members, problems }
}
