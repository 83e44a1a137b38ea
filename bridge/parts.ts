import { firstLine } from '#core/map/heads'
import type { Chat } from './chats/chat'
import { createEngine } from './chats/engine'
import { specMapFeature } from './chats/spec-map-feature'
import { ProjectFiles } from './map/files/project-files'
import { MapWriter } from './map/map-writer'
import { Reviews } from './rules/review/reviews'
import { countWaiting } from './rules/review/waiting'
import { SpecMaps } from './map/spec-maps'
import { derivedTopology } from './map/topology/derived-topology'
import { Topologies } from './map/topology/topologies'
import { Editors } from './neovim/editors'
import { neovimFeature } from './neovim/feature'
import type { NeovimServices } from './neovim/neovim'
import { pluginsFeature } from './features/plugins/plugins-feature'
import { Environments } from './projects/environments'
import { Projects } from './projects/projects'
import { rulesFeature } from './rules/delivery/rules-feature'
import { Rules } from './rules/rules'
import { staleNodesOf } from './rules/staleness/stale-file'
import { Browsers } from './base/browsers'
import { Pairings } from './server/pairings'
import { SettingsStore } from './settings/settings-store'

export type Parts = ReturnType<typeof createParts>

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
    pendingReviews: async (map) => countWaiting(dataFolder, map),
    staleNodes: ({ projectId }) => staleNodesOf(dataFolder, projectId),
    ...derivedTopology(dataFolder, projects, (): Topologies => topologies),
  })
  const mapWriter = new MapWriter(maps)
  const topologies = new Topologies({ dataFolder, projects, files: projectFiles, maps, browsers }, mapWriter)
  const mapParts = {
    dataFolder,
    projects,
    files: projectFiles,
    maps,
    mapWriter,
    environments,
    browsers,
  }
  const rules = new Rules(mapParts)
  const reviews = new Reviews({ ...mapParts, rules })

  const editors = new Editors()
  const surroundings = { dataFolder, projects, projectFiles, settings, environments, editors }
  const nameOf = (chat: Chat): string => {
    const { hasTitle, name, preview } = engine.chats.summarize(chat.memory)
    return hasTitle ? name : firstLine(preview, 40) || name
  }
  const engine = createEngine(surroundings, rulesFeature({ ...surroundings, maps, rules, nameOf }))
  engine.features.push(specMapFeature(maps, dataFolder, (id) => reviews.updateSoon(id)))
  engine.features.push(pluginsFeature(engine))
  const neovim: NeovimServices = {
    engine,
    maps,
    editors,
    rules,
    appLink: (route, projectId) => pairings.link(origin, route, projectId, true),
  }
  engine.features.push(neovimFeature(neovim))

  return { ...mapParts, origin, pairings, settings, topologies, rules, reviews, engine, neovim }
}
