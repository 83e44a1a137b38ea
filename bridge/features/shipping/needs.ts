import type { Needs } from '../../chats/kernel'
import { Repository } from '../../git/worktrees/repository'
import type { SpecMaps } from '../../map/spec-maps'
import type { Rules } from '../../rules/rules'

export type ShippingNeeds = Needs<
  | 'projects'
  | 'environments'
  | 'chats'
  | 'sessions'
  | 'gate'
  | 'settings'
  | 'deliveries'
  | 'turns'
  | 'commands'
> & { maps: SpecMaps; rules: Rules }

export async function repositoryOf({ projects, environments }: ShippingNeeds, projectId: string) {
  const { path } = projects.trusted(projectId)
  return new Repository(path, await environments.of(path))
}
