import { z } from 'zod'
import type { Question } from '#core/chat/asks/asks'
import type { ToolCall } from '#core/permissions/types'
import type { ToolServer } from '../../mcp/tool'
import type { AppServer } from './app-server'
import { McpServer } from './messages'
import { allPages } from './paged'

type Input = ToolCall['input']

/** Codex's hook runs a tool's namespace and name together. */
const namespaces = /^(collaboration|multi_agent_v1|clock|goals|message_user|image_gen)/

/** Codex's own tools, by the Claude tool that permissions know them as. */
const equivalents = {
  Agent: 'spawn_agent',
  AskUserQuestion: 'request_user_input request_user_input_async send_user_message_async',
  GenerateImage: 'imagegen',
  ListMcpResourcesTool: 'list_mcp_resources list_mcp_resource_templates',
  ReadMcpResourceTool: 'read_mcp_resource',
  SendMessage: 'send_message send_input followup_task resume_agent send_message_to_user_async',
  TaskList: 'list_agents list_agent_models get_goal curr_time',
  TaskOutput: 'wait wait_agent sleep',
  TaskStop: 'interrupt_agent close_agent',
  TodoWrite: 'update_plan update_goal',
  ToolSearch: 'tool_search',
}
const claudeNames = new Map(
  Object.entries(equivalents).flatMap(([tool, names]) => names.split(' ').map((name) => [name, tool])),
)

const WebRun = z.object({
  search_query: z.array(z.object({ q: z.string() })).catch([]),
  open: z.array(z.object({ ref_id: z.string() })).catch([]),
})

/** What a call of one of Codex's own tools is in Claude's terms. An unknown one keeps its name, and so asks. */
export function builtInCalls(name: string, input: Input): ToolCall[] {
  if (name === 'view_image') return [{ tool: 'Read', input: { file_path: input.path } }]
  if (name === 'webrun') {
    const { search_query, open } = WebRun.parse(input)
    const pages = open.filter(({ ref_id }) => URL.canParse(ref_id))
    return [
      { tool: 'WebSearch', input: { query: search_query.map(({ q }) => q).join('; ') } },
      ...pages.map(({ ref_id: url }) => ({ tool: 'WebFetch', input: { url } })),
    ]
  }
  const tool = claudeNames.get(name.replace(namespaces, '')) ?? name
  // Codex reaches only threads of this process, which are all held to this chat's permissions.
  if (tool === 'SendMessage') return [{ tool, input, staysInChat: true }]
  if (tool !== 'Agent') return [{ tool, input }]
  // The task itself is encrypted.
  return [{ tool, input: { subagent_type: input.agent_type, prompt: input.task_name ?? input.message } }]
}

const AsyncQuestions = z.object({
  questions: z.array(z.object({ title: z.string(), options: z.array(z.string()).nullish() })),
})

/** The questions of the tool with which Codex asks without waiting. */
export function asyncQuestionsIn({ tool, input }: ToolCall): Question[] | undefined {
  if (tool !== 'AskUserQuestion') return undefined
  return AsyncQuestions.safeParse(input).data?.questions.map(({ title, options }) => ({
    question: title,
    options: (options ?? []).map((label) => ({ label })),
  }))
}

export const mcpName = (server: string, tool: string) => `mcp__${server}__${tool}`
export const asIdentifier = (name: string) => name.replace(/\W/g, '_')

const appsServer = 'codex_apps'

/** Codex makes a namespace of each app: `calendar_list_events` is spelled `calendar__list_events`. */
function isAppTool(spelled: string, { name, _meta }: z.infer<typeof McpServer>['tools'][string]): boolean {
  const plain = (text: string) => text.toLowerCase().replace(/[\W_]+/g, '_')
  const spellings = _meta ? [name, `${_meta.connector_name} ${name}`] : [name]
  return (
    spelled.startsWith(mcpName(appsServer, '')) &&
    spellings.some((each) => plain(mcpName(appsServer, each)) === plain(spelled))
  )
}

/** The hook spells `mcp__my-db__drop-table` as an identifier, which no list entry would match. */
export class McpNames {
  readonly #own = new Map<string, string>()
  readonly #others = new Map<string, string>()

  constructor(
    servers: ToolServer[],
    private readonly appServer: () => AppServer,
  ) {
    for (const { name, tools } of servers) {
      for (const tool of tools)
        this.#own.set(asIdentifier(mcpName(name, tool.name)), mcpName(name, tool.name))
    }
  }

  isOwn(name: string): boolean {
    return this.#own.get(asIdentifier(name)) === name
  }

  async real(spelled: string, threadId: string): Promise<string> {
    const known = this.#own.get(spelled) ?? this.#others.get(spelled)
    if (known) return known
    const params = { threadId, detail: 'toolsAndAuthOnly' }
    const listed = await allPages(this.appServer(), 'mcpServerStatus/list', params, McpServer)
    const names = listed.flatMap(({ name, tools }) =>
      Object.values(tools).map((tool) => mcpName(name, tool.name)),
    )
    // A name that is too long, or that would be spelled like another, is cut and gets a hash.
    const stem = spelled.replace(/_[\da-f]{12}$/, '')
    const apps = Object.values(listed.find(({ name }) => name === appsServer)?.tools ?? {})
    const matches = [
      names.filter((name) => asIdentifier(name) === spelled),
      apps.filter((tool) => isAppTool(spelled, tool)).map(({ name }) => mcpName(appsServer, name)),
      names.filter((name) => asIdentifier(name).startsWith(stem)),
    ]
    const [only, ...more] = matches.find((found) => found.length > 0) ?? []
    if (!only || more.length > 0) throw new Error(`Vibeward cannot tell which MCP tool ${spelled} is.`)
    this.#others.set(spelled, only)
    return only
  }
}
