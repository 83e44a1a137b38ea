import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { settingDefinitions, settingProblem, type SettingKey, type Settings } from '#core/protocol/settings'
import { StoredFile } from '../base/stored-file'

const Layer = z.record(z.string(), z.unknown()).superRefine((layer, context) => {
  for (const [key, value] of Object.entries(layer)) {
    const problem = settingProblem(key, value)
    if (problem) context.addIssue(problem)
  }
})
const Layers = z.object({ app: Layer, neovim: Layer })
type Layers = z.infer<typeof Layers>

/** Defaults, under what was set in the app, under the options of Neovim's `setup()`. */
export class SettingsStore extends EventEmitter<{ change: [] }> {
  readonly #file: StoredFile<Layers>

  constructor(dataFolder: string) {
    super()
    this.setMaxListeners(0)
    this.#file = new StoredFile(join(dataFolder, 'settings.json'), 1, Layers, { app: {}, neovim: {} })
  }

  get<Key extends SettingKey>(key: Key): Settings[Key] {
    const { app, neovim } = this.#file.data
    // Every value in a layer has passed its setting's schema.
    return (neovim[key] ?? app[key] ?? settingDefinitions[key].initial) as Settings[Key]
  }

  setBy(key: SettingKey): 'default' | keyof Layers {
    if (key in this.#file.data.neovim) return 'neovim'
    return key in this.#file.data.app ? 'app' : 'default'
  }

  /** Also lifts Neovim's value, until its `setup()` runs again. */
  set(key: string, value: unknown): void {
    const problem = value === undefined ? undefined : settingProblem(key, value)
    if (problem) throw new Error(problem)
    const { [key]: _app, ...app } = this.#file.data.app
    const { [key]: _neovim, ...neovim } = this.#file.data.neovim
    this.#write({ app: value === undefined ? app : { ...app, [key]: value }, neovim })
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
