import { openDataFolder } from '../base/data-folder'
import { connectToBridge } from '../base/local-client'

export async function stop(): Promise<void> {
  const bridge = await connectToBridge(openDataFolder().localSocket)
  if (!bridge) return console.log('Vibeward is not running.')
  await bridge.call('stop', {})
  await bridge.closed
  console.log('Vibeward has stopped.')
}
