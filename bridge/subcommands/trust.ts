import { openDataFolder } from '../base/data-folder'
import { existingFolder } from '../projects/locate'
import { Projects } from '../projects/projects'
import { connectToBridge } from '../base/local-client'
import { SettingsStore } from '../settings/settings-store'

export async function trust(dir: string): Promise<void> {
  const folder = existingFolder(dir)
  const data = openDataFolder()
  const bridge = await connectToBridge(data.localSocket)
  const project = bridge ? await bridge.call('trust', { folder }) : await trustAlone(data.path, folder)
  bridge?.close()
  console.log(`Trusted ${project.path}`)
}

async function trustAlone(dataFolder: string, folder: string) {
  const projects = new Projects(dataFolder)
  const { path, trusted } = projects.add(folder)
  for (const step of trusted ? [] : (await import('../parts')).trustSteps)
    step(dataFolder, path, new SettingsStore(dataFolder))
  return projects.trustFolder(folder)
}
