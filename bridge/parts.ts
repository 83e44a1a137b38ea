import type { Chats } from './chats/chats'
import { chatsFeature } from './chats/chats-feature'
import type { Feature } from './chats/feature'
import { createKernel } from './chats/kernel'
import { changesFeature } from './features/changes/changes-feature'
import { contextFeature } from './features/context/context-feature'
import { forksFeature } from './features/forks/forks-feature'
import { historyFeature } from './features/history/history-feature'
import { notificationsFeature } from './features/notifications/notifications-feature'
import { orchestrationFeature } from './features/orchestration/orchestration-feature'
import { pluginsFeature, trustPlugins } from './features/plugins/plugins-feature'
import { schedulingFeature } from './features/scheduling/scheduling-feature'
import { shippingFeature } from './features/shipping/shipping-feature'
import { summariesFeature } from './features/summaries/summaries-feature'
import { ticketsFeature } from './features/tickets/tickets-feature'
import { worktreesFeature } from './features/worktrees/worktrees-feature'
import { ProjectFiles } from './map/files/project-files'
import { MapWriter } from './map/map-writer'
import { Reviews } from './rules/review/reviews'
import { derivedByRules } from './rules/derived-by-rules'
import { SpecMaps } from './map/spec-maps'
import { derivedTopology } from './map/topology/derived-topology'
import { Topologies } from './map/topology/topologies'
import { OpenHunks } from './neovim/code/open-hunks'
import { Editors } from './neovim/editors'
import { neovimFeature } from './neovim/neovim-feature'
import type { NeovimServices } from './neovim/services'
import { Environments } from './projects/environments'
import { Projects } from './projects/projects'
import { rulesFeature } from './rules/delivery/rules-feature'
import { Rules } from './rules/rules'
import { specToolsFeature } from './rules/spec-tools-feature'
import { Browsers } from './base/browsers'
import { Pairings } from './server/pairings'
import { SettingsStore } from './settings/settings-store'
import type { SettingsReader } from './agents/backend'

export type Parts = ReturnType<typeof createParts>

/** What trusting a project does while no bridge runs. */
export const trustSteps: ((dataFolder: string, root: string, settings: SettingsReader) => void)[] = [
  // One to a line, like the features.
  trustPlugins,
]

/** Puts the bridge's parts together. Nothing listens yet. */
export function createParts(dataFolder: string, origin: string, startedForProject: boolean) {
  const browsers = new Browsers()
  const pairings = new Pairings(dataFolder)
  const settings = new SettingsStore(dataFolder)
  const projects = new Projects(dataFolder)
  const environments = new Environments(startedForProject)
  const projectFiles = new ProjectFiles(projects)
  const maps = new SpecMaps(dataFolder, projects, {
    files: ({ projectId }) => projectFiles.list(projectId),
    ...derivedByRules(dataFolder),
    ...derivedTopology(dataFolder, projects, (): Topologies => topologies),
  })
  const mapWriter = new MapWriter(maps)
  const mapParts = { dataFolder, projects, environments, browsers, files: projectFiles, maps, mapWriter }
  const topologies = new Topologies(mapParts)
  const rules = new Rules({ ...mapParts, settings })
  const reviews = new Reviews({ ...mapParts, rules, chats: (): Chats => kernel.chats })

  const editors = new Editors()
  const kernel = createKernel(
    { dataFolder, projects, projectFiles, settings, environments, browsers },
    editors,
  )
  const neovim: NeovimServices = {
    needs: kernel,
    maps,
    editors,
    rules,
    hunks: new OpenHunks(),
    appLink: (route, projectId) => pairings.link(origin, route, projectId, true),
  }

  mapWriter.on('change', (projectId) => editors.redraw(projectId))

  const withMap = { ...kernel, maps, mapWriter, rules }
  const updateReview = (projectId: string) => reviews.updateSoon(projectId)

  // Hooks run in this order, and menus list commands in it. A turn's changes are listed before the rules
  // check them, and both before a worktree goes. A usage limit parks a message before it can be compacted for.
  const features: (Feature | Feature[])[] = [
    summariesFeature(kernel),
    forksFeature(kernel),
    changesFeature(kernel),
    rulesFeature(withMap),
    specToolsFeature(maps, dataFolder, updateReview),
    worktreesFeature(withMap),
    shippingFeature(withMap, updateReview),
    notificationsFeature(kernel),
    schedulingFeature(kernel),
    ticketsFeature(withMap, updateReview),
    contextFeature(kernel),
    historyFeature(kernel),
    orchestrationFeature(kernel),
    pluginsFeature(kernel),
    neovimFeature(neovim),
    chatsFeature(kernel),
  ]
  kernel.features.push(...features.flat())

  return { ...mapParts, origin, pairings, settings, topologies, rules, reviews, kernel, neovim }
}
