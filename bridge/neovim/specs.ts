import { dirname } from 'node:path'
import type { MapRecord } from '#core/map/records'
import { searchable } from '#core/map/search-items'
import { describeCheck } from '#core/rules/checks'
import { governingAny, mostSpecificFirst, type Governing } from '#core/rules/governing'
import { paragraphs } from '#core/text/lists'
import { orUndefined } from '#core/text/or-undefined'
import type { SpecMaps } from '../map/spec-maps'
import { staleLine } from '../map/tools/spec-lines'
import { workTreeOf } from '../projects/locate'
import { displayPath, isInside, realPath } from '../base/paths'
import type { Projects } from '../projects/projects'
import { searchChats } from './chat-search'
import type { Editor } from './editor'

/** A file as its project's map names it, also in a worktree. Undefined outside every project. */
export function mappedFile(maps: SpecMaps, projects: Projects, given: string) {
  const path = realPath(given) ?? given
  // It throws for a new file in a folder that does not exist yet.
  const project = orUndefined(() => projects.containing(dirname(path)))
  if (!project) return undefined
  const tree = workTreeOf(dirname(path))
  const root = tree && !isInside(tree, project.path) ? tree : project.path
  return { map: maps.of(project.id), root, file: displayPath(root, path) }
}

export function specCount(maps: SpecMaps, projects: Projects, path: string): number {
  const found = mappedFile(maps, projects, path)
  return found?.map.heads.governing(found.file).filter(({ node }) => node.active).length ?? 0
}

export async function pickSpec(editor: Editor, maps: SpecMaps, path: string): Promise<void> {
  const found = mappedFile(maps, editor.needs.projects, path)
  if (!found) throw new Error('This file is in no Vibeward project.')
  const { map, file } = found
  const kindOf = ({ node }: Governing) => map.heads.knowledgeOf(node)
  const rank = (each: Governing) => ['rule', 'reference', 'history'].indexOf(kindOf(each))
  const nodes = governingAny(map.heads, [file]).sort((a, b) => rank(a) - rank(b) || mostSpecificFirst(a, b))
  if (nodes.length === 0) throw new Error(`No node is mapped to ${file}.`)
  function pageOf({ node, glob }: Governing): string {
    const checks =
      node.type === 'rule' && node.checks?.map((check) => `- Checked: ${describeCheck(check)}`).join('\n')
    const facts = `${node.type}, ${glob ? `mapped to \`${glob}\`` : 'project-wide'}`
    return paragraphs(`# ${node.name}`, facts, staleLine(map, node.id), checks, textOf(map.read(node.id)))
  }
  const chosen = await editor.select(
    `Specs for ${file}`,
    nodes,
    (each) => `[${kindOf(each)}] ${each.node.name}: ${each.node.summary}`,
    pageOf,
  )
  if (chosen) editor.link.tell('ui.show', pageOf(chosen))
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
  if (chosen.type === 'chat') return editor.openChat(chosen.id)
  const records = chosen.type === 'project' ? map.activeMirrors() : [map.read(chosen.id)]
  editor.link.tell('ui.show', [`# ${chosen.name}`, ...records.map(textOf)].join('\n\n'))
}
