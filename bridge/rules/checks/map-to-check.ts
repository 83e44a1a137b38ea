import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { MapHeads } from '#core/map/map-heads'
import { exportFolder } from '#core/map/sharing/folder-name'
import { dataFolderPath } from '../../base/data-folder'
import { isRepositoryRoot, treeHolding } from '../../projects/locate'

interface MapToCheck {
  /** The working tree. */
  root: string
  heads: MapHeads
  from: 'export' | 'live map'
}

/** The export if the project has one, so that a check gives here what it gives in CI. It creates nothing. */
export async function mapToCheck(folder: string): Promise<MapToCheck> {
  const root = exportRootOf(folder)
  const found = root === undefined ? await liveMap(folder) : await exportedMap(root)
  if (found) return found
  throw new Error(
    `There are no rules to check: ${folder} has no ${exportFolder}/ and is in no Vibeward project. Select Export map in Review, and commit the folder.`,
  )
}

function exportRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, exportFolder))) return folder
  return isRepositoryRoot(folder) || dirname(folder) === folder ? undefined : exportRootOf(dirname(folder))
}

async function exportedMap(root: string): Promise<MapToCheck> {
  const { readExportFiles } = await import('../export-files')
  const { readExport } = await import('#core/map/sharing/export-folder')
  const read = await readExportFiles(root)
  const { records, unreadable } = readExport(read.files)
  // Skipping an unreadable rule would report success without having checked it.
  const problems = [...read.unreadable, ...unreadable].map(({ source, reason }) => `${source}: ${reason}`)
  if (problems.length > 0) throw new Error(`The exported map cannot be read.\n${problems.join('\n')}`)
  const heads = new MapHeads()
  for (const record of records) heads.apply(record.id, record)
  return { root, heads, from: 'export' }
}

async function liveMap(folder: string): Promise<MapToCheck | undefined> {
  const dataFolder = dataFolderPath()
  if (!existsSync(dataFolder)) return undefined
  const projects = new (await import('../../projects/projects')).Projects(dataFolder)
  const project = projects.containing(folder)
  if (!project) return undefined
  const { SpecMaps } = await import('../../map/spec-maps')
  const { heads } = new SpecMaps(dataFolder, projects).of(project.id)
  return { root: treeHolding(project.path, folder) ?? project.path, heads, from: 'live map' }
}
