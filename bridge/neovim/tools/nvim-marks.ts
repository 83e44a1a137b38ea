import { z } from 'zod'
import {
  asJson,
  bufferIn,
  bufnr,
  count,
  existingFile,
  inEditor,
  line,
  luaTool,
  type NvimContext,
} from './nvim-context'
import { defineTool } from '../../mcp/tool'

const item = z.object({
  filename: z.string(),
  lnum: line,
  col: count.optional().describe('From 1'),
  text: z.string().optional(),
})

export const markTools = [
  luaTool(
    'nvim_highlight_range',
    "Highlight lines to point them out. It replaces the buffer's last highlight.",
    {
      bufnr,
      start_line: line,
      end_line: line.optional(),
      duration_ms: count.default(3000).describe('0 keeps it'),
    },
    'marks.highlight',
    async (args, context) => [{ ...args, bufnr: await bufferIn(context, args.bufnr) }],
  ),
  luaTool(
    'nvim_clear_highlight',
    "Remove a buffer's highlight.",
    { bufnr },
    'marks.clear_highlight',
    async (args, context) => [await bufferIn(context, args.bufnr)],
  ),
  luaTool(
    'nvim_annotate',
    'Show a review note under a line. The file is not changed.',
    { bufnr, line, text: z.string(), severity: z.enum(['info', 'warn', 'error']).default('info') },
    'marks.annotate',
    async (args, context) => [{ ...args, bufnr: await bufferIn(context, args.bufnr) }],
  ),
  defineTool(
    'nvim_clear_annotations',
    'Remove the notes from one buffer, or from all.',
    { bufnr: bufnr.optional() },
    async (args, context: NvimContext) => {
      const buffer = args.bufnr === undefined ? [] : [await bufferIn(context, args.bufnr)]
      return asJson(inEditor(context, 'marks.clear_annotations', ...buffer))
    },
  ),
  defineTool(
    'nvim_set_qflist',
    'Give the user a new quickfix list to step through. The earlier one is kept.',
    { items: z.array(item).min(1), title: z.string().default('Vibing'), open: z.boolean().optional() },
    (args, context: NvimContext) => {
      const items = args.items.map((each) => ({ ...each, filename: existingFile(context, each.filename) }))
      return asJson(inEditor(context, 'marks.set_quickfix', { ...args, items }))
    },
  ),
]
