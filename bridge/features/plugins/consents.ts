import { join } from 'node:path'
import { z } from 'zod'
import type { SettingsReader } from '../../agents/backend'
import { StoredFile } from '../../base/stored-file'
import { findPlugins } from './find-plugins'
import type { Plugin } from './plugin'

/** By project folder, as trust is, and then by a plugin's digest. */
const Answers = z.record(z.string(), z.record(z.string(), z.boolean()))

/** Which versions of which plugins may run things by themselves. */
export class Consents {
  readonly #file: StoredFile<z.infer<typeof Answers>>

  constructor(dataFolder: string) {
    this.#file = new StoredFile(join(dataFolder, 'plugins.json'), 1, Answers, {})
  }

  /** Undefined until the person has answered. */
  allows(root: string, { runs }: Plugin): boolean | undefined {
    return runs ? this.#file.data[root]?.[runs.digest] : true
  }

  answer(root: string, plugins: Plugin[], accept: boolean): void {
    this.#put(root, { ...this.#file.data[root], ...answersFor(plugins, accept) })
  }

  /** Trusting a project covers its plugins as they are at that moment. */
  acceptPresent(root: string, settings: SettingsReader): void {
    this.#put(root, answersFor(findPlugins(root, root, settings).plugins, true))
  }

  forgetRefusals(root: string): void {
    const answers = Object.entries(this.#file.data[root] ?? {})
    this.#put(root, Object.fromEntries(answers.filter(([, accepted]) => accepted)))
  }

  #put(root: string, answers: Record<string, boolean>): void {
    if (Object.keys({ ...this.#file.data[root], ...answers }).length > 0)
      this.#file.write({ ...this.#file.data, [root]: answers })
  }
}

function answersFor(plugins: Plugin[], accept: boolean): Record<string, boolean> {
  return Object.fromEntries(plugins.flatMap(({ runs }) => (runs ? [[runs.digest, accept]] : [])))
}
