import { specFields, type SpecField } from './choices'
import { firstLine } from './heads'
import { newNode } from './new-records'
import type { Edit, MapNode } from './records'

// The project spec is stored as the nodes that mirror it, so the two can never disagree.

export interface ProjectSpec extends Record<SpecField, string> {
  /** A new one takes its id from `newId`. */
  constraints: { id: string; text: string }[]
}

export const fieldNodes: Record<SpecField, { id: string; name: string }> = {
  description: { id: 'project-description', name: 'Project Description' },
  goal: { id: 'project-goal', name: 'Project Goal' },
  techStack: { id: 'project-tech-stack', name: 'Tech Stack' },
  nonGoals: { id: 'project-non-goals', name: 'Non-Goals' },
}

const constraintName = (text: string) => `Constraint: ${firstLine(text, 60)}`

/** From the project's nodes that have `mirrors`. */
export function specOf(mirrors: MapNode[]): ProjectSpec {
  const text = (field: SpecField) => mirrors.find((node) => node.mirrors === field)?.content ?? ''
  return {
    description: text('description'),
    goal: text('goal'),
    techStack: text('techStack'),
    nonGoals: text('nonGoals'),
    constraints: mirrors
      .filter((node) => node.mirrors === 'constraint')
      .sort((a, b) => (a.order ?? 0) - (b.order ?? 0) || a.id.localeCompare(b.id))
      .map(({ id, content }) => ({ id, text: content })),
  }
}

/** The edits that turn the spec in `mirrors` into `spec`. An empty field has no node. */
export function specEdits(mirrors: MapNode[], spec: ProjectSpec): Edit[] {
  const wanted: (Partial<MapNode> & Pick<MapNode, 'id' | 'content'>)[] = [
    ...specFields.map((field) => ({ ...fieldNodes[field], mirrors: field, content: spec[field] })),
    ...spec.constraints.map(({ id, text }, order) => ({
      id,
      name: constraintName(text),
      type: 'rule' as const,
      mirrors: 'constraint' as const,
      content: text,
      order,
    })),
  ]
  const left = new Map(mirrors.map((node) => [node.id, node]))
  const edits: Edit[] = []
  for (const fields of wanted.filter(({ content }) => content.trim() !== '')) {
    const { id, content, order } = fields
    const base = left.get(id)
    left.delete(id)
    if (!base) edits.push({ next: newNode(fields) })
    else if (base.content !== content || base.order !== order) {
      edits.push({ base, next: editedNode(base, { content, order }) })
    }
  }
  return [...edits, ...[...left.values()].map((base) => ({ base }))]
}

/** A mirror follows its field: new text switches it back on, and renames a constraint named after the old. */
export function editedNode(base: MapNode, fields: Partial<MapNode>): MapNode {
  const next = { ...base, ...fields }
  if (!base.mirrors || next.content === base.content) return next
  const name = next.name === constraintName(base.content) ? constraintName(next.content) : next.name
  return { ...next, name, active: true }
}
