import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { ruleProblem, withPluralFields } from '#core/permissions/rule-fields'
import type { PermissionRule } from '#core/permissions/types'
import {
  inProjectOf,
  isSettingKey,
  initialOf,
  settingProblem,
  type SettingKey,
  type Settings,
} from '#core/protocol/settings'
import { StoredFile } from '../base/stored-file'

const rulesKey = 'permissions.rules'

const Layer = z
  .record(z.string(), z.unknown())
  .superRefine((layer, context) => {
    for (const [key, value] of Object.entries(layer)) {
      const problem = settingProblem(key, value)
      if (problem) context.addIssue(problem)
    }
  })
  .transform((layer) => {
    const rules = layer[rulesKey] as PermissionRule[] | undefined
    return rules ? { ...layer, [rulesKey]: rules.map(withPluralFields) } : layer
  })
type Layer = z.infer<typeof Layer>

/** Format 1 had no `projects`. */
const Layers = z.object({ app: Layer, neovim: Layer, projects: z.record(z.string(), Layer).default({}) })
type Layers = z.infer<typeof Layers>

/** Defaults, under what was set in the app, under the options of Neovim's `setup()`, under a project's own. */
export class SettingsStore extends EventEmitter<{ change: [] }> {
  readonly #file: StoredFile<Layers>

  constructor(dataFolder: string) {
    super()
    this.setMaxListeners(0)
    const empty = { app: {}, neovim: {}, projects: {} }
    this.#file = new StoredFile(join(dataFolder, 'settings.json'), 2, Layers, empty)
  }

  /** Without a project, the value for all projects. */
  get<Key extends SettingKey>(key: Key, projectId?: string): Settings[Key] {
    const { app, neovim } = this.#file.data
    const shared = neovim[key] ?? app[key] ?? initialOf(key)
    const own = projectId === undefined ? undefined : this.ofProject(projectId)[key]
    const addsUp = own !== undefined && inProjectOf(key) === 'adds'
    // Every value in a layer has passed its setting's schema.
    return (addsUp ? [shared, own].flat() : (own ?? shared)) as Settings[Key]
  }

  setBy(key: SettingKey): 'default' | 'app' | 'neovim' {
    if (key in this.#file.data.neovim) return 'neovim'
    return key in this.#file.data.app ? 'app' : 'default'
  }

  /** What was set for this project alone. */
  ofProject(projectId: string): Readonly<Layer> {
    return this.#file.data.projects[projectId] ?? {}
  }

  /** The projects that have a value of their own. */
  byProject(key: SettingKey): Record<string, unknown> {
    const layers = Object.entries(this.#file.data.projects)
    return Object.fromEntries(layers.flatMap(([id, layer]) => (key in layer ? [[id, layer[key]]] : [])))
  }

  /** Without a value, unsets it. For all projects, it also lifts Neovim's value until `setup()` runs again. */
  set(key: string, value: unknown, projectId?: string): void {
    const problem = value === undefined ? undefined : (settingProblem(key, value) ?? rulesProblem(key, value))
    if (problem) throw new Error(problem)
    this.store(key, value, projectId)
  }

  /** For a value that a store has held already. Rules that an earlier release accepted must not be refused. */
  store(key: string, value: unknown, projectId?: string): void {
    const { app, neovim, projects } = this.#file.data
    if (projectId === undefined)
      return this.#write({ app: changed(app, key, value), neovim: changed(neovim, key, undefined), projects })
    if (!isSettingKey(key) || !inProjectOf(key)) throw new Error(`${key} is the same for all projects.`)
    const own = changed(this.ofProject(projectId), key, value)
    this.#write({ app, neovim, projects: { ...projects, [projectId]: own } })
  }

  setNeovimLayer(layer: Record<string, unknown>): void {
    this.#write({ ...this.#file.data, neovim: Layer.parse(layer) })
  }

  #write(layers: Layers): void {
    if (isDeepStrictEqual(layers, this.#file.data)) return
    this.#file.write(layers)
    this.emit('change')
  }
}

function changed({ ...layer }: Layer, key: string, value: unknown): Layer {
  if (value === undefined) delete layer[key]
  return value === undefined ? layer : { ...layer, [key]: value }
}

function rulesProblem(key: string, value: unknown): string | undefined {
  return key === rulesKey ? (value as PermissionRule[]).map(ruleProblem).find(Boolean) : undefined
}

/** The defaults under these values alone, with no data folder. */
export const settingsOf = (values: () => Layer): Pick<SettingsStore, 'get'> => ({
  get: <Key extends SettingKey>(key: Key) => (values()[key] ?? initialOf(key)) as Settings[Key],
})
