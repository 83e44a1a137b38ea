import type { AppEvents } from '#core/protocol/app-calls'
import type { Connection } from './connection'

/** The paired tabs that are connected now. */
export class Browsers {
  readonly #connections = new Set<Connection>()

  add(connection: Connection): void {
    this.#connections.add(connection)
    connection.closed.addEventListener('abort', () => this.#connections.delete(connection))
  }

  emit<Name extends keyof AppEvents>(name: Name, payload: AppEvents[Name]): void {
    for (const connection of this.#connections) connection.emit(name, payload)
  }
}
