import type { AppCalls } from '#core/protocol/app-calls'
import type { LocalCalls } from '#core/protocol/local-calls'
import { build } from '#core/protocol/version'
import { healthHandlers } from './health/health-handlers'
import { copilotHandlers } from './rules/copilot'
import { importHandlers } from './map/import/import-handlers'
import { mapHandlers } from './map/map-handlers'
import { neovimHandlers } from './neovim/open-from-app'
import type { Parts } from './parts'
import { projectHandlers } from './projects/project-handlers'
import type { Handlers } from './base/connection'
import { settingFields, settingsHandlers } from './server/settings-handlers'

export function browserHandlers(parts: Parts): Partial<Handlers<AppCalls>> {
  const { projects, maps, browsers, pairings, settings } = parts
  const { kernel, neovim, topologies, reviews, rules } = parts
  return {
    ...projectHandlers(projects, (id) => maps.of(id).revision === 0),
    ...mapHandlers(parts),
    ...kernel.features.reduce((all, { handlers }) => ({ ...all, ...handlers }), {}),
    ...neovimHandlers(neovim, browsers),
    ...topologies.handlers(),
    ...importHandlers(projects),
    ...copilotHandlers(parts, maps, rules),
    ...reviews.handlers(),
    ...rules.handlers(),
    ...healthHandlers(parts),
    ...settingsHandlers(settings),
    ...pairings.handlers(),
  }
}

export function tellBrowsers({ browsers, kernel, projects, settings }: Parts): void {
  kernel.chats.on('summary', (summary) => browsers.emit('chats.changed', summary))
  kernel.chats.on('filesCameOrWent', (projectId) => browsers.emit('chats.filesCameOrWent', projectId))
  kernel.chats.on('removed', (id) => browsers.emit('chats.removed', id))
  projects.on('change', () => browsers.emit('projects', projects.list()))
  settings.on('change', () => browsers.emit('settings', settingFields(settings)))
}

export function subcommandHandlers(parts: Parts, stop: () => Promise<void>): Handlers<LocalCalls> {
  const { origin, projects, environments, pairings, kernel, reviews } = parts
  return {
    status: () => ({
      build,
      pid: process.pid,
      origin,
      projects: projects.list(),
      agents: kernel.sessions.describe(),
    }),
    stop: () => void setImmediate(() => void stop()),
    trust: ({ folder }) => projects.trustFolder(folder),
    proposed: ({ projectId }) => reviews.updateSoon(projectId),
    open: ({ folder, environment, asArgument }) => {
      const project = folder === undefined ? undefined : projects.add(folder)
      if (project) environments.remember(project.path, environment)
      return { link: pairings.link(origin, '/', project?.id, asArgument), project }
    },
  }
}
