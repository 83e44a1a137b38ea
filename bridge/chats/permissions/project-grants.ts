import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { Grant } from '#core/permissions/types'
import { StoredFile } from '../../base/stored-file'
import { Grants } from '../storage/stored-chat'

/** What was answered with "Always in this project". */
export class ProjectGrants extends EventEmitter<{ added: [] }> {
  readonly #file: StoredFile<Record<string, Grant[]>>

  constructor(dataFolder: string) {
    super()
    // Each waiting approval listens.
    this.setMaxListeners(0)
    this.#file = new StoredFile(join(dataFolder, 'grants.json'), 1, z.record(z.string(), Grants), {})
  }

  of(projectId: string): Grant[] {
    return this.#file.data[projectId] ?? []
  }

  add(projectId: string, grants: Grant[]): void {
    this.#file.write({ ...this.#file.data, [projectId]: [...this.of(projectId), ...grants] })
    this.emit('added')
  }

  remove(projectId: string, grant: Grant): void {
    const others = this.of(projectId).filter((other) => !isDeepStrictEqual(other, grant))
    this.#file.write({ ...this.#file.data, [projectId]: others })
  }
}
