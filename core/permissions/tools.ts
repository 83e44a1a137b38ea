/** What a tool counts as. */
export type ToolKind = 'shell' | 'code' | 'read' | 'search' | 'write' | 'web' | 'harmless' | 'unknown'

const editorServer = 'mcp__vibing-nvim__'
const editorPlugin = 'mcp__plugin_vibing-nvim_vibing-nvim__'

const bufferReaders =
  'nvim_get_buffer nvim_get_visual_selection nvim_diagnostics nvim_lsp_definition nvim_lsp_type_definition ' +
  'nvim_lsp_references nvim_lsp_hover nvim_lsp_call_hierarchy_incoming nvim_lsp_call_hierarchy_outgoing ' +
  'nvim_lsp_document_symbols'

const toolsByKind: Record<Exclude<ToolKind, 'unknown'>, string> = {
  shell: 'Bash Monitor LeaveSandbox',
  code: 'PowerShell REPL Workflow nvim_execute nvim_dap_evaluate',
  read: `Read NotebookRead nvim_load_buffer nvim_win_open_file ${bufferReaders}`,
  search: 'Glob Grep',
  write: 'Edit Write MultiEdit NotebookEdit nvim_set_buffer',
  web: 'WebFetch WebSearch',
  harmless:
    'Agent Task Skill StructuredOutput AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch TodoWrite ' +
    'ReportFindings TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate ScheduleWakeup ' +
    'CronList ReadNotifications ListMcpResourcesTool',
}

const kinds = new Map(
  Object.entries(toolsByKind).flatMap(([kind, tools]) =>
    tools
      .split(' ')
      .map((tool) => [tool.replace(/^nvim_/, `${editorServer}$&`).toLowerCase(), kind as ToolKind]),
  ),
)

/** Lower case, with one spelling for tools that have two. */
export function toolKey(tool: string): string {
  const key = tool.toLowerCase().replace(editorPlugin.slice(0, -2), editorServer.slice(0, -2))
  return key === 'task' ? 'agent' : key
}

/** Running a command outside the CLI's sandbox. What restricts `Bash` restricts it too, but nothing allows it along with `Bash`. */
export const leavesSandbox = (key: string) => key === 'leavesandbox'

export const isEditorTool = (key: string) => key.startsWith(`${editorServer}nvim_`)

const toolsOnABuffer = new Set(
  `${bufferReaders} nvim_set_buffer`.split(' ').map((tool) => editorServer + tool),
)

/** It reads or writes a buffer, and is judged by that buffer's file. */
export const isOnBuffer = (key: string) => toolsOnABuffer.has(key)

/** A name such as `mcp__vibeward__vibeless_x__run` belongs to another server, `vibeward__vibeless_x`. */
const isOwnTool = (key: string) => /^mcp__(vibeward__vibeless|vibing-nvim__nvim)(_[a-z\d]+)+$/.test(key)

export function kindOf(key: string, input: Record<string, unknown> = {}): ToolKind {
  if (key === `${editorServer}nvim_dap_set_breakpoint` && input.condition) return 'code'
  // It makes a worktree, or hands the project to another machine.
  if (key === 'agent' && input.isolation) return 'unknown'
  // The CLI sends it as a prompt, in which `@path` attaches a file with no call.
  if (key === 'schedulewakeup' && typeof input.prompt === 'string' && input.prompt.includes('@'))
    return 'unknown'
  return kinds.get(key) ?? (isOwnTool(key) ? 'harmless' : 'unknown')
}

const families: Partial<Record<ToolKind, string>> = {
  shell: 'bash',
  code: 'bash',
  read: 'read',
  search: 'read',
  write: 'edit',
}

/** Every name under which a list can mean this tool. */
export function namesOf(key: string, kind: ToolKind): string[] {
  if (leavesSandbox(key)) return [key]
  const server = /^mcp__.+?(?=__)/.exec(key)?.[0]
  const asPlugin = isEditorTool(key) ? key.replace(editorServer, editorPlugin) : undefined
  return [key, families[kind], server, asPlugin].filter((name) => name !== undefined)
}

const codeFields = new Map([
  [`${editorServer}nvim_dap_evaluate`, 'expression'],
  [`${editorServer}nvim_dap_set_breakpoint`, 'condition'],
  ['workflow', 'script'],
  ['repl', 'code'],
])

/** The input field that holds what a shell or code tool runs. */
export const codeFieldOf = (key: string) => codeFields.get(key) ?? 'command'
