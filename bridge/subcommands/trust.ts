import { openDataFolder } from '../base/data-folder'
import { Consents } from '../features/plugins/consents'
import { existingFolder } from '../projects/locate'
import { Projects } from '../projects/projects'
import { connectToBridge } from '../base/local-client'
import { SettingsStore } from '../settings/settings-store'

export async function trust(dir: string): Promise<void> {
  const folder = existingFolder(dir)
  const data = openDataFolder()
  const bridge = await connectToBridge(data.localSocket)
  const project = bridge ? await bridge.call('trust', { folder }) : trustAlone(data.path, folder)
  bridge?.close()
  console.log(`Trusted ${project.path}`)
}

function trustAlone(dataFolder: string, folder: string) {
  const projects = new Projects(dataFolder)
  const { path, trusted } = projects.add(folder)
  if (!trusted) new Consents(dataFolder).acceptPresent(path, new SettingsStore(dataFolder))
  return projects.trustFolder(folder)
}
