import { readdir } from 'node:fs/promises'
import type { projectCalls } from '#core/protocol/project-calls'
import type { Handlers } from '../base/connection'
import { expandHome } from '../base/paths'
import type { Projects } from './projects'

export function projectHandlers(
  projects: Projects,
  isUnused: (projectId: string) => boolean,
): Handlers<typeof projectCalls> {
  return {
    'projects.exchange': ({ known }) => {
      for (const project of known) projects.adopt(project, isUnused)
      return projects.list()
    },
    'projects.add': ({ path }) => projects.add(path),
    'projects.link': ({ id, path }) => projects.link(id, path),
    'projects.rename': ({ id, name }) => projects.rename(id, name),
    'projects.trust': ({ id, trusted }) => projects.setTrust(id, trusted),
    'projects.forget': ({ id }) => projects.forget(id),
    'projects.bringBack': ({ id }) => projects.bringBack(id),
    'projects.completeFolder': ({ typed }) => completeFolder(typed),
  }
}

async function completeFolder(typed: string): Promise<string[]> {
  const [, parent = '~/', start = ''] = /^(.*[/\\])?(.*)$/s.exec(typed) ?? []
  const entries = await readdir(expandHome(parent), { withFileTypes: true }).catch(() => [])
  return entries
    .filter(({ name }) => name.startsWith(start) && (start !== '' || !name.startsWith('.')))
    .filter((entry) => entry.isDirectory())
    .slice(0, 50)
    .map(({ name }) => parent + name)
}
