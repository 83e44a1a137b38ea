import { visible } from '#core/text/visible'
import { openDataFolder } from '../base/data-folder'
import { connectToBridge } from '../base/local-client'

export async function status({ json }: { json?: boolean }): Promise<void> {
  const bridge = await connectToBridge(openDataFolder().localSocket)
  const found = await bridge?.call('status', {})
  bridge?.close()
  if (!found) process.exitCode = 1
  if (json) return console.log(JSON.stringify({ running: found !== undefined, ...found }, null, 2))
  if (!found) return console.log('Vibeward is not running. Start it with: vibeward')

  console.log(`Vibeward ${found.build} is running at ${found.origin} (process ${found.pid}).`)
  for (const { name, path, trusted, missing } of found.projects) {
    const state = missing ? 'folder missing' : trusted ? 'trusted' : 'not trusted'
    console.log(visible(`  project ${name}: ${path ?? 'no folder'} (${state})`))
  }
  for (const { agent, chat, pid, busy } of found.agents) {
    console.log(`  ${agent} (process ${pid ?? 'starting'}, ${busy ? 'working' : 'idle'}): ${visible(chat)}`)
  }
}
