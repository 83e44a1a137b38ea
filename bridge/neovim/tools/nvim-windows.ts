import { z } from 'zod'
import { bufferIn, bufnr, col, count, existingFile, line, luaTool, winnr } from './nvim-context'

const anyWindow = { winnr: winnr.optional() }

export const windowTools = [
  luaTool('nvim_get_cursor', "The cursor's line and column.", {}, 'windows.cursor'),
  luaTool(
    'nvim_set_cursor',
    'Move the cursor.',
    { line, col: col.optional(), ...anyWindow },
    'windows.set_cursor',
  ),
  luaTool('nvim_list_windows', 'The windows, with their buffers and sizes.', {}, 'windows.list'),
  luaTool('nvim_list_tabpages', 'The tab pages, with their windows.', {}, 'windows.tabs'),
  luaTool(
    'nvim_get_window_info',
    "A window's buffer, size, position and cursor.",
    anyWindow,
    'windows.info',
    (args) => [args.winnr ?? 0],
  ),
  luaTool('nvim_get_window_view', 'The lines that a window shows.', anyWindow, 'windows.view', (args) => [
    args.winnr ?? 0,
  ]),
  luaTool(
    'nvim_set_window_size',
    'Resize a window.',
    { ...anyWindow, width: count.optional(), height: count.optional() },
    'windows.resize',
  ),
  luaTool('nvim_focus_window', 'Go to a window.', { winnr }, 'windows.focus', (args) => [args.winnr]),
  luaTool(
    'nvim_win_set_buf',
    'Show a buffer in a window.',
    { winnr, bufnr },
    'windows.set_buffer',
    async (args, context) => [args.winnr, await bufferIn(context, args.bufnr)],
  ),
  luaTool(
    'nvim_win_open_file',
    'Open a file in a window, without moving the focus. Returns its bufnr.',
    { winnr, filepath: z.string() },
    'windows.open_file',
    (args, context) => [args.winnr, existingFile(context, args.filepath)],
  ),
]
