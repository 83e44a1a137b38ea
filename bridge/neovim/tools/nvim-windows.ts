import { z } from 'zod'
import {
  asJson,
  bufferIn,
  bufnr,
  col,
  count,
  existingFile,
  inEditor,
  line,
  winnr,
  type NvimContext,
} from './nvim-context'
import { defineTool } from '../../mcp/tool'

const anyWindow = { winnr: winnr.optional() }

export const windowTools = [
  defineTool('nvim_get_cursor', "The cursor's line and column.", {}, (_, context: NvimContext) =>
    asJson(inEditor(context, 'windows.cursor')),
  ),
  defineTool(
    'nvim_set_cursor',
    'Move the cursor.',
    { line, col: col.optional(), ...anyWindow },
    (args, context: NvimContext) => asJson(inEditor(context, 'windows.set_cursor', args)),
  ),
  defineTool(
    'nvim_list_windows',
    'The windows, with their buffers and sizes.',
    {},
    (_, context: NvimContext) => asJson(inEditor(context, 'windows.list')),
  ),
  defineTool('nvim_list_tabpages', 'The tab pages, with their windows.', {}, (_, context: NvimContext) =>
    asJson(inEditor(context, 'windows.tabs')),
  ),
  defineTool(
    'nvim_get_window_info',
    "A window's buffer, size, position and cursor.",
    anyWindow,
    (args, context: NvimContext) => asJson(inEditor(context, 'windows.info', args.winnr ?? 0)),
  ),
  defineTool(
    'nvim_get_window_view',
    'The lines that a window shows.',
    anyWindow,
    (args, context: NvimContext) => asJson(inEditor(context, 'windows.view', args.winnr ?? 0)),
  ),
  defineTool(
    'nvim_set_window_size',
    'Resize a window.',
    { ...anyWindow, width: count.optional(), height: count.optional() },
    (args, context: NvimContext) => asJson(inEditor(context, 'windows.resize', args)),
  ),
  defineTool('nvim_focus_window', 'Go to a window.', { winnr }, (args, context: NvimContext) =>
    asJson(inEditor(context, 'windows.focus', args.winnr)),
  ),
  defineTool(
    'nvim_win_set_buf',
    'Show a buffer in a window.',
    { winnr, bufnr },
    async (args, context: NvimContext) =>
      asJson(inEditor(context, 'windows.set_buffer', args.winnr, await bufferIn(context, args.bufnr))),
  ),
  defineTool(
    'nvim_win_open_file',
    'Open a file in a window, without moving the focus. Returns its bufnr.',
    { winnr, filepath: z.string() },
    (args, context: NvimContext) =>
      asJson(inEditor(context, 'windows.open_file', args.winnr, existingFile(context, args.filepath))),
  ),
]
