import type { Format } from './format'
import { agentFiles } from './formats/agent-files'
import { backlog } from './formats/backlog'
import { beads } from './formats/beads'
import { bmad } from './formats/bmad'
import { decisionRecords } from './formats/decision-records'
import { docs } from './formats/docs'
import { kiro } from './formats/kiro'
import { manifests } from './formats/manifests'
import { openSpec } from './formats/openspec'
import { otherRules } from './formats/other-rules'
import { readme } from './formats/readme'
import { specKit } from './formats/spec-kit'
import { taskLists } from './formats/task-lists'
import { taskMaster } from './formats/task-master'
import { toolRules } from './formats/tool-rules'

/** The earlier format wins a file that two could read, and an item that two offer. */
export const formats: Format[] = [
  readme,
  manifests,
  ...toolRules,
  kiro,
  agentFiles,
  openSpec,
  specKit,
  backlog,
  taskMaster,
  beads,
  bmad,
  decisionRecords,
  docs,
  taskLists,
  otherRules,
]
