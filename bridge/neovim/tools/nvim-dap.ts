import { z } from 'zod'
import { asJson, count, existingFile, inEditor, line, luaTool, type NvimContext } from './nvim-context'
import { defineTool } from '../../mcp/tool'

const mostVariables = 200
const anyFrame = { frame_id: count.optional().describe('Absent: the current frame') }

const Stack = z.object({
  stackFrames: z.array(
    z
      .object({
        id: z.number(),
        name: z.string(),
        line: z.number(),
        source: z.object({ path: z.string() }).partial().nullish(),
      })
      .transform(({ source, ...frame }) => ({ ...frame, file: source?.path })),
  ),
})
const Scopes = z.object({ scopes: z.array(z.object({ name: z.string(), variablesReference: z.number() })) })
const Variables = z.object({
  variables: z.array(z.object({ name: z.string(), value: z.string(), type: z.string().nullish() })),
})
const Evaluation = z.object({ result: z.string(), type: z.string().nullish() })

const stateOf = (context: NvimContext) =>
  inEditor<{ thread_id?: number; frame?: { id: number } }>(context, 'dap.state')

async function request<Body>(context: NvimContext, command: string, args: object, body: z.ZodType<Body>) {
  return body.parse(await inEditor(context, 'dap.request', command, args))
}

async function framesOf(context: NvimContext, thread?: number) {
  const threadId = thread ?? (await stateOf(context)).thread_id
  return (await request(context, 'stackTrace', { threadId }, Stack)).stackFrames
}

async function frameIdOf(context: NvimContext, given: number | undefined) {
  return given ?? (await stateOf(context)).frame?.id ?? (await framesOf(context))[0]?.id
}

export const dapTools = [
  luaTool('nvim_dap_get_state', 'Whether and where the debugger is stopped.', {}, 'dap.state'),
  defineTool(
    'nvim_dap_get_stack_trace',
    "The debugger's frames, innermost first.",
    { thread_id: count.optional() },
    async (args, context: NvimContext) => JSON.stringify({ frames: await framesOf(context, args.thread_id) }),
  ),
  defineTool(
    'nvim_dap_get_variables',
    'The top level of each scope of a frame.',
    anyFrame,
    async (args, context: NvimContext) => {
      const frameId = await frameIdOf(context, args.frame_id)
      const scopes = []
      for (const { name, variablesReference } of (await request(context, 'scopes', { frameId }, Scopes))
        .scopes) {
        const { variables } = await request(context, 'variables', { variablesReference }, Variables)
        const more = variables.length - mostVariables
        scopes.push({ name, variables: variables.slice(0, mostVariables), more: more > 0 ? more : undefined })
      }
      return JSON.stringify({ scopes })
    },
  ),
  luaTool(
    'nvim_dap_set_breakpoint',
    'Set a breakpoint, with or without a session.',
    { file: z.string(), line, condition: z.string().optional() },
    'dap.set_breakpoint',
    (args, context) => [{ ...args, file: existingFile(context, args.file) }],
  ),
  defineTool(
    'nvim_dap_evaluate',
    'Evaluate an expression in the stopped program. It needs the same permission as Bash.',
    { expression: z.string(), ...anyFrame },
    async ({ expression, frame_id: given }, context: NvimContext) => {
      const frameId = await frameIdOf(context, given)
      return asJson(request(context, 'evaluate', { expression, frameId, context: 'repl' }, Evaluation))
    },
  ),
]
