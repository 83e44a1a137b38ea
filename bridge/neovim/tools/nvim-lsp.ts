import { z } from 'zod'
import { bufnr, col, inEditor, line, type NvimContext } from './nvim-context'
import { defineTool } from '../../mcp/tool'

const anyBuffer = { bufnr: bufnr.optional() }
const place = { line, col, ...anyBuffer }
type CursorInput = Partial<z.infer<z.ZodObject<typeof place>>>

const Location = z.union([
  z.object({ uri: z.string(), range: z.unknown() }),
  z
    .object({ targetUri: z.string(), targetSelectionRange: z.unknown() })
    .transform((link) => ({ uri: link.targetUri, range: link.targetSelectionRange })),
])
const Marked = z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)])
const Hover = z.object({ contents: z.union([Marked, z.array(Marked)]) })

/** What all of a buffer's servers answer, as one list. */
async function request(
  context: NvimContext,
  method: string,
  at: CursorInput,
  params?: object,
): Promise<unknown[]> {
  return (await inEditor<unknown[]>(context, 'lsp.request', { ...at, method, params })).flat()
}

/** With no `bufnr`, it asks about the buffer that the call was judged by. */
function bufferTool(
  name: string,
  description: string,
  shape: typeof place | typeof anyBuffer,
  answer: (at: CursorInput, context: NvimContext) => Promise<object>,
) {
  return defineTool(name, description, shape, async (args, context: NvimContext) =>
    JSON.stringify(await answer({ ...args, bufnr: args.bufnr || context.judgedBuffer(name) }, context)),
  )
}

function locationTool(name: string, description: string, method: string, key: string, params?: object) {
  return bufferTool(name, `${description} Its ranges count from 0.`, place, async (at, context) => ({
    [key]: z.array(Location).parse(await request(context, method, at, params)),
  }))
}

function callsTool(name: string, description: string, method: string) {
  return bufferTool(name, description, place, async (at, context) => {
    const [item] = await request(context, 'textDocument/prepareCallHierarchy', at)
    return { calls: item ? await request(context, method, { bufnr: at.bufnr }, { item }) : [] }
  })
}

export const lspTools = [
  locationTool('nvim_lsp_definition', 'Where a symbol is defined.', 'textDocument/definition', 'locations'),
  locationTool(
    'nvim_lsp_type_definition',
    "Where a symbol's type is defined.",
    'textDocument/typeDefinition',
    'locations',
  ),
  locationTool(
    'nvim_lsp_references',
    'Where a symbol is declared and used.',
    'textDocument/references',
    'references',
    {
      context: { includeDeclaration: true },
    },
  ),
  bufferTool('nvim_lsp_hover', "A symbol's type and documentation.", place, async (at, context) => {
    const hovers = z.array(Hover).parse(await request(context, 'textDocument/hover', at))
    return { contents: hovers.flatMap(({ contents }) => contents).join('\n\n') }
  }),
  callsTool('nvim_lsp_call_hierarchy_incoming', "A function's callers.", 'callHierarchy/incomingCalls'),
  callsTool('nvim_lsp_call_hierarchy_outgoing', 'What a function calls.', 'callHierarchy/outgoingCalls'),
  bufferTool('nvim_lsp_document_symbols', "A buffer's symbols.", anyBuffer, async (at, context) => ({
    symbols: await request(context, 'textDocument/documentSymbol', at),
  })),
  bufferTool(
    'nvim_diagnostics',
    "A buffer's errors (severity 1), warnings (2) and hints. Lines and columns count from 0.",
    anyBuffer,
    async (at, context) => ({ diagnostics: await inEditor(context, 'lsp.diagnostics', at.bufnr ?? 0) }),
  ),
]
