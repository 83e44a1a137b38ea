import { dirname } from 'node:path'
import type { MapRecord } from '#core/map/records'
import { searchable } from '#core/map/search-items'
import { describeCheck } from '#core/rules/checks'
import { governingAny } from '#core/rules/governing'
import type { SpecMaps } from '../map/spec-maps'
import { staleLine } from '../map/tools/spec-lines'
import { workTreeOf } from '../projects/locate'
import { displayPath, isInside, realPath } from '../base/paths'
import type { Projects } from '../projects/projects'
import { searchChats } from './chat-search'
import type { Editor } from './editor'

/** The active nodes mapped to a file. Undefined outside every project. */
export function governing(maps: SpecMaps, projects: Projects, given: string) {
  const path = realPath(given) ?? given
  let project
  try {
    project = projects.containing(dirname(path))
  } catch {
    // A new file in a folder that does not exist yet.
  }
  if (!project) return undefined
  const tree = workTreeOf(dirname(path))
  const file = displayPath(tree && !isInside(tree, project.path) ? tree : project.path, path)
  const map = maps.of(project.id)
  return { map, file, nodes: map.heads.governing(file).filter(({ node }) => node.active) }
}

export function specsPage(maps: SpecMaps, projects: Projects, path: string): string {
  const found = governing(maps, projects, path)
  if (!found) throw new Error('This file is in no Vibeward project.')
  const nodes = governingAny(found.map.heads, [found.file])
  if (nodes.length === 0) throw new Error(`No node is mapped to ${found.file}.`)
  const sections = nodes.map(({ node, glob }) => {
    const record = found.map.read(node.id)
    const checks =
      node.type === 'rule' && node.checks?.map((check) => `- Checked: ${describeCheck(check)}`).join('\n')
    const content = record?.kind === 'node' && record.content
    const facts = `${node.type}, ${glob ? `mapped to \`${glob}\`` : 'project-wide'}`
    return [`## ${node.name}`, facts, staleLine(found.map, node.id), checks, content]
      .filter(Boolean)
      .join('\n\n')
  })
  return [`# Specs for ${found.file}`, ...sections].join('\n\n')
}

function textOf(record: MapRecord | undefined): string {
  return record?.kind === 'node' ? record.content : (searchable(record)?.content ?? '')
}

export async function searchAndOpen(editor: Editor, maps: SpecMaps, given: string): Promise<void> {
  const query = given.trim() || (await editor.input('Search specs, tickets and chats: '))
  if (!query) return
  const { id: projectId } = editor.openProject()
  const { chats } = editor.needs
  const map = maps.of(projectId)
  const results = [...map.search(query), ...(await searchChats(chats, projectId, query))]
  if (results.length === 0) return editor.notify(`Nothing matches "${query}".`)
  const chosen = await editor.select(
    query,
    results,
    ({ type, name, excerpt }) => `[${type}] ${name}: ${excerpt}`,
  )
  if (!chosen) return
  if (chosen.type === 'chat') {
    await editor.showChat(chats.get(chosen.id), editor.positionInView)
    return
  }
  const records = chosen.type === 'project' ? map.activeMirrors() : [map.read(chosen.id)]
  editor.link.tell('ui.show', [`# ${chosen.name}`, ...records.map(textOf)].join('\n\n'))
}
