import { once } from 'node:events'
import { rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { styleText } from 'node:util'
import type { Finding } from '#core/protocol/finding'
import { oldestNode } from '#core/protocol/version'
import { visible } from '#core/text/visible'
import { isOlder } from '../agents/versions'
import { openDataFolder, type DataFolder } from '../base/data-folder'
import { agentFindings, finding, gitFinding, neovimFinding, type Setup } from '../health/findings'
import { ownEnvironment } from '../projects/environments'
import { Projects } from '../projects/projects'
import { connectToBridge, refuseOtherBuild } from '../base/local-client'
import { Pairings } from '../server/pairings'
import { explainTakenPort } from '../server/port-holder'
import { settingsOf, SettingsStore } from '../settings/settings-store'

const colours = { ok: 'green', warn: 'yellow', error: 'red' } as const

export async function doctor({ port, json }: { port: number; json?: boolean }): Promise<void> {
  const findings = await examine(port)
  if (findings.some(({ level }) => level === 'error')) process.exitCode = 1
  if (json) return console.log(JSON.stringify(findings, null, 2))
  const width = Math.max(...findings.map(({ subject }) => subject.length))
  for (const { subject, level, text } of findings) {
    const mark = styleText(colours[level], level.padEnd(5), { stream: process.stdout })
    console.log(`${mark} ${subject.padEnd(width)}  ${visible(text)}`)
  }
}

async function examine(port: number): Promise<Finding[]> {
  // With a data folder that cannot be used, the rest is examined with the default settings.
  const setup: Setup = {
    settings: settingsOf(() => ({})),
    environment: ownEnvironment(),
    dataFolder: homedir(),
  }
  let data: DataFolder | undefined
  const dataFinding = await finding('Data folder', 'error', () => {
    data = openDataFolder()
    setup.settings = new SettingsStore(data.path)
    setup.dataFolder = data.path
    return usableDataFolder(data.path)
  })
  const findings = await Promise.all([
    finding('Node', 'error', recentNode),
    gitFinding(setup),
    agentFindings(setup),
    neovimFinding(setup),
    finding('Port', 'error', () => usablePort(port, data)),
  ])
  return [...findings.flat(), dataFinding]
}

/** From Node's release schedule. A version that is not listed gets no note. */
const endsOfLife: Record<number, string> = {
  20: '2026-04-30',
  21: '2024-06-01',
  22: '2027-04-30',
  23: '2025-06-01',
  24: '2028-04-30',
  25: '2026-06-01',
  26: '2029-04-30',
}

function recentNode(): string {
  const { node } = process.versions
  if (isOlder(node, oldestNode)) throw new Error(`${node} is too old. Install Node ${oldestNode} or newer.`)
  const end = endsOfLife[Number.parseInt(node)]
  const note =
    end && end < new Date().toISOString()
      ? `. It has had no security fixes since ${end}: install a newer one`
      : ''
  return `${node} at ${process.execPath}${note}`
}

/** Opens what the bridge needs to start, each of which throws if it is damaged or too new. */
function usableDataFolder(path: string): string {
  const probe = join(path, `doctor-${process.pid}`)
  try {
    writeFileSync(probe, 'probe')
  } finally {
    rmSync(probe, { force: true })
  }
  return `${path} (projects: ${new Projects(path).list().length}, paired browsers: ${new Pairings(path).count})`
}

async function usablePort(port: number, data: DataFolder | undefined): Promise<string> {
  const bridge = data && (await connectToBridge(data.localSocket))
  if (bridge) {
    await refuseOtherBuild(bridge)
    const { origin, pid } = await bridge.call('status', {})
    bridge.close()
    return `Vibeward is running at ${origin} (process ${pid})`
  }
  const server = createServer().listen(port, '127.0.0.1')
  await once(server, 'listening').catch((error: unknown) => explainTakenPort(port, error))
  server.close()
  return `${port} is free`
}
