import type { NodeType } from '#core/map/choices'
import type { Tone } from '../ui/Badge'

export const typeTones: Record<NodeType, Tone> = { rule: 'warning', spec: 'accent', standard: 'info' }
