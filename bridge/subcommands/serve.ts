import { openDataFolder } from '../base/data-folder'
import { originOf } from '../server/web-server'
import { startBridgeIfNone } from '../start'

/** For a service, whose output is kept in a log: no pairing link is printed. */
export async function serve({ port }: { port: number }): Promise<void> {
  const started = await startBridgeIfNone({ data: openDataFolder(), port, startedForProject: false })
  console.log(started ? `Vibeward is running at ${originOf(port)}` : 'Vibeward is already running.')
}
