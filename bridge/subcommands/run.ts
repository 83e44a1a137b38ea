import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { openDataFolder } from '../base/data-folder'
import { openLink } from '../base/open-link'
import { packageFile } from '../base/package-file'
import { ownEnvironment } from '../projects/environments'
import { existingFolder } from '../projects/locate'
import { expandHome } from '../base/paths'
import { Projects } from '../projects/projects'
import { connectToBridge, refuseOtherBuild } from '../base/local-client'
import { startBridgeIfNone } from '../start'

export async function run(dir: string | undefined, options: { open: boolean; port: number }): Promise<void> {
  const data = openDataFolder()
  const folder = folderToOpen(dir, data.path)
  const started = await startBridgeIfNone({
    data,
    port: options.port,
    startedForProject: folder !== undefined,
  })
  const bridge = await connectToBridge(data.localSocket)
  if (!bridge) throw new Error('The bridge stopped while it was starting. Start it again.')
  await refuseOtherBuild(bridge)

  const request = { folder, environment: ownEnvironment() }
  const { link, project } = await bridge.call('open', request)
  console.log(started ? 'Vibeward is running. Press Ctrl+C to stop it.' : 'Vibeward is already running.')
  if (project) console.log(`Project: ${project.path}${project.trusted ? '' : ' (not trusted yet)'}`)
  console.log(`This link pairs one browser, within 10 minutes:\n\n  ${link}\n`)
  if (options.open) {
    // A link of its own, so that the printed one stays unused.
    const own = await bridge.call('open', { ...request, asArgument: true })
    const browser = await openLink(own.link).catch(() => undefined)
    browser?.on('error', () => console.log('No browser could be opened. Use the link above.'))
  }
  bridge.close()
}

function folderToOpen(dir: string | undefined, dataFolder: string): string | undefined {
  // `npm start` moves to the checkout, and remembers where it was typed.
  const viaNpm = process.env.npm_lifecycle_event === 'start' && process.env.npm_package_name === 'vibeward'
  const here = (viaNpm && process.env.INIT_CWD) || process.cwd()
  if (dir !== undefined && /^[a-z]+$/.test(dir) && !existsSync(resolve(here, dir)))
    throw new Error(`There is no command or folder named ${dir}. Run "vibeward --help" for the commands.`)
  if (dir !== undefined) return existingFolder(resolve(here, expandHome(dir)))
  const root = new Projects(dataFolder).rootOf(here)
  return viaNpm && root === existingFolder(packageFile('.')) ? undefined : root
}
