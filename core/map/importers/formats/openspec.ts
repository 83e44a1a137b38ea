import { z } from 'zod'
import { paragraphs } from '../../../text/lists'
import { checkboxesOf, noTasks, numbered } from '../checkboxes'
import { readYaml } from '../data-files'
import { readDocument } from '../documents'
import type { Format } from '../format'
import { shortName } from '../item-text'
import { withoutPreamble } from '../markdown'
import { offerNode, offerPhase, offerTech, offerTicket, uniqueKeys, type OfferedItem } from '../offer'
import { fileNameOf, folderOf, stemOf } from '../paths'
import type { SourceTree } from '../source-tree'
import { techInProse } from '../technologies'

const place = /^((?:.*\/)?openspec)\/(config\.ya?ml|project\.md|(?:specs|changes)\/.+\.md)$/i
const changeFile = /^changes\/((archive\/)?[^/]+)\/(.+)$/i
const Config = z.object({ context: z.string().nullish() }).nullish()

export const openSpec: Format = {
  evenIfIgnored: ['openspec'],
  owns: (path) => place.test(path),
  read(path, tree) {
    const [, root = '', inside = ''] = place.exec(path)!
    if (!inside.includes('/')) return readContext(path, tree)
    if (/^specs\//i.test(inside)) {
      // Every one is named spec.md, so the name comes from the folder.
      const capability = folderOf(inside).slice('specs/'.length) || stemOf(path)
      const part = stemOf(path).toLowerCase()
      const name = capability + (part === 'spec' || part === capability ? '' : `: ${part}`)
      const kind = part === 'design' ? 'standard' : 'spec'
      return readDocument(path, tree, { kind, name, scope: 'feature', scopeName: capability })
    }
    const [, id, archived, part = ''] = changeFile.exec(inside) ?? []
    if (id === undefined) return readDocument(path, tree)
    if (/^archive$/i.test(id)) return []
    return readChange(
      path,
      part.toLowerCase(),
      { root, folder: `${root}/changes/${id}`, history: archived ? true : undefined },
      tree,
    )
  },
}

function readContext(source: string, tree: SourceTree): OfferedItem[] {
  const written = /\.md$/i.test(source)
    ? tree.markdown(source).body
    : readYaml(tree.text(source), Config)?.context
  const content = withoutPreamble(written ?? '')
  return [
    ...offerNode({ kind: 'standard', source, name: 'Project context', content }),
    ...offerTech(source, techInProse(content)),
  ]
}

interface Change {
  root: string
  folder: string
  history?: true
}

function readChange(path: string, part: string, change: Change, tree: SourceTree): OfferedItem[] {
  const { root, folder, history } = change
  const name = fileNameOf(folder).replace(/^\d{4}-\d\d-\d\d-/, '')
  if (part.startsWith('specs/')) return []
  if (part !== 'proposal.md' && part !== 'tasks.md') {
    return readDocument(path, tree, {
      name: `${name}: ${stemOf(part)}`,
      scope: 'feature',
      scopeName: name,
      history,
    })
  }

  // A change's spec deltas describe what is not built yet, so they go into its phase and become no nodes.
  const deltas = tree.filesBelow(`${folder}/specs`).filter((file) => /\.md$/i.test(file))
  const capabilityOf = (delta: string) => folderOf(delta).slice(`${folder}/specs/`.length)
  const proposal = tree.fileIn(folder, 'proposal.md')
  const bodyOf = (file: string) => withoutPreamble(tree.markdown(file).body)
  const content = paragraphs(
    path === proposal ? bodyOf(path) : tree.attempt(proposal, bodyOf),
    ...deltas.map((delta) => paragraphs(`# Spec delta: ${capabilityOf(delta)}`, tree.attempt(delta, bodyOf))),
  )
  const phase = offerPhase({ source: proposal ?? path, key: folder, name, content, history })
  if (part === 'proposal.md') return [phase]

  const nodes = [
    ...deltas.map((delta) => tree.fileIn(`${root}/specs/${capabilityOf(delta)}`, 'spec.md')),
    tree.fileIn(folder, 'design.md'),
  ].filter((node) => node !== undefined)
  const unique = uniqueKeys()
  const { body } = tree.markdown(path)
  const tickets = checkboxesOf(body).map(({ text, status, details }) => {
    const { number, title } = numbered(text)
    const key = unique(`${path}#${number ?? title}`)
    const ticket = { source: path, key, name: shortName(text), content: paragraphs(title, details) }
    return offerTicket({ ...ticket, status, phase: phase.key, nodes, history })
  })
  return [phase, ...(tickets.length > 0 ? tickets : noTasks(body))]
}
