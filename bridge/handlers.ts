import type { AppCalls } from '#core/protocol/app-calls'
import type { LocalCalls } from '#core/protocol/local-calls'
import { build } from '#core/protocol/version'
import { chatHandlers } from './chats/chat-handlers'
import { historyHandlers } from './features/history/history-handlers'
import { ticketHandlers } from './chats/ticket-chats'
import { worktreeHandlers } from './features/worktrees/worktrees-feature'
import { healthHandlers } from './health/health-handlers'
import { copilotHandlers } from './rules/copilot'
import { importHandlers } from './map/import/import-handlers'
import { mapHandlers } from './map/map-handlers'
import { neovimHandlers } from './neovim/open-from-app'
import type { Parts } from './parts'
import { projectHandlers } from './projects/project-handlers'
import type { Handlers } from './base/connection'
import { settingFields, settingsHandlers } from './settings/settings-handlers'

export function browserHandlers(parts: Parts): Handlers<AppCalls> {
  const { projects, files, maps, mapWriter, browsers, pairings, settings } = parts
  const { engine, neovim, topologies, reviews, rules } = parts
  return {
    ...projectHandlers(projects, (id) => maps.of(id).revision === 0),
    ...mapHandlers(mapWriter, files, browsers),
    ...chatHandlers(engine),
    ...historyHandlers(engine),
    'chat.verdicts': ({ id, patch }) => engine.verdicts.list(engine.chats.get(id).projectId, patch),
    ...ticketHandlers(engine),
    ...worktreeHandlers(engine),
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

export function tellBrowsers({ browsers, engine, projects, settings }: Parts): void {
  engine.chats.on('summary', (summary) => browsers.emit('chats.changed', summary))
  engine.verdicts.on('change', (verdicts) => browsers.emit('verdicts', verdicts))
  engine.chats.on('removed', (id) => browsers.emit('chats.removed', id))
  projects.on('change', () => browsers.emit('projects', projects.list()))
  settings.on('change', () => browsers.emit('settings', settingFields(settings)))
}

export function subcommandHandlers(parts: Parts, stop: () => Promise<void>): Handlers<LocalCalls> {
  const { origin, projects, environments, pairings, engine, reviews } = parts
  return {
    status: () => ({
      build,
      pid: process.pid,
      origin,
      projects: projects.list(),
      agents: engine.sessions.describe(),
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
