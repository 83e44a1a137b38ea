import { join } from 'node:path'
import { z } from 'zod'
import { StoredFile } from '../../base/stored-file'

/** The `passes` commands that a person has seen and said yes to. One that merely arrived in the map is not among them. */
export class AcceptedCommands {
  readonly #file: StoredFile<Record<string, string[]>>

  constructor(dataFolder: string) {
    const byProject = z.record(z.string(), z.array(z.string()))
    this.#file = new StoredFile(join(dataFolder, 'commands.json'), 1, byProject, {})
  }

  has(projectId: string, command: string): boolean {
    return this.#file.data[projectId]?.includes(command) ?? false
  }

  add(projectId: string, commands: string[]): void {
    const all = new Set([...(this.#file.data[projectId] ?? []), ...commands])
    this.#file.write({ ...this.#file.data, [projectId]: [...all] })
  }
}
