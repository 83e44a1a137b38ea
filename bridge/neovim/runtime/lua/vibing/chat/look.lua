-- What a chat buffer has besides its text: options, name, virtual lines and highlighting.
local api = vim.api
local config = require('vibing.config')
local folds = require('vibing.chat.folds')
local keys = require('vibing.chat.keys')
local link = require('vibing.link')
local ui = require('vibing.ui')

local M = {}

---@class vibing.Look
---@field id string
---@field path string
---@field title string
---@field status string
---@field statusline string
---@field notes { [1]: string, [2]: string }[]
---@field askId? string
---@field options integer

local namespace = api.nvim_create_namespace('vibing_notes')
local notes_mark = 1

-- Tree-sitter goes over all of a Markdown buffer on each change. Syntax highlighting looks only at the screen.
local most_for_treesitter = { lines = 400, bytes = 30000 }

---Setting either option loads its scripts again, even if it does not change.
---@param buffer integer
---@param name 'syntax'|'filetype'
---@param value string
local function ensure(buffer, name, value)
  if vim.bo[buffer][name] ~= value then
    vim.bo[buffer][name] = value
  end
end

---@param buffer integer
local function keep_highlighting_quick(buffer)
  if not vim.b[buffer].ts_highlight then
    return
  end
  local lines = api.nvim_buf_line_count(buffer)
  if
    lines > most_for_treesitter.lines or api.nvim_buf_get_offset(buffer, lines) > most_for_treesitter.bytes
  then
    vim.treesitter.stop(buffer)
    ensure(buffer, 'syntax', 'markdown')
  end
end

---@param buffer integer
---@param row integer
---@param notes { [1]: string, [2]: string }[]
local function show_notes(buffer, row, notes)
  local lines = ui.virtual_lines(buffer, notes)
  api.nvim_buf_set_extmark(
    buffer,
    namespace,
    row,
    0,
    { id = notes_mark, virt_lines = lines, virt_lines_above = true }
  )
  -- Neovim does not notice by itself that they have pushed the cursor's line out of a window.
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    api.nvim_win_call(window, function()
      vim.fn.winrestview(vim.empty_dict())
      vim.fn.winline()
    end)
  end
end

---@param buffer integer
---@return integer
local function notes_row(buffer)
  local row = api.nvim_buf_get_extmark_by_id(buffer, namespace, notes_mark, {})[1] or 0
  return math.min(row, api.nvim_buf_line_count(buffer) - 1)
end

---@param chat vibing.Chat
local function on_shown(chat)
  local wrap = config.get('ui', 'wrap')
  for _, window in ipairs(wrap == 'nvim' and {} or vim.fn.win_findbuf(chat.buffer)) do
    vim.wo[window][0].wrap = wrap ~= 'off'
    vim.wo[window][0].linebreak = wrap ~= 'off'
  end
  if chat.look and chat.is_attached then
    show_notes(chat.buffer, notes_row(chat.buffer), chat.look.notes)
    folds.update(chat.buffer)
  end
end

---@param chat vibing.Chat
---@param on fun(event: string|string[], callback: function)
function M.dress(chat, on)
  local buffer = chat.buffer
  local function after_filetype()
    if api.nvim_buf_is_loaded(buffer) and vim.b[buffer].vibing_is_chat_buffer then
      keep_highlighting_quick(buffer)
      vim.bo[buffer].omnifunc = "v:lua.require'vibing.chat.completion'.omnifunc"
      if vim.bo[buffer].filetype == 'vibing' then
        ensure(buffer, 'syntax', 'markdown')
      end
    end
  end
  vim.b[buffer].vibing_is_chat_buffer = true
  -- Neovim never compares such a buffer with the disk.
  vim.bo[buffer].buftype = 'acwrite'
  vim.bo[buffer].bufhidden = 'hide'
  vim.bo[buffer].swapfile = false
  ensure(
    buffer,
    'filetype',
    vim.endswith(api.nvim_buf_get_name(buffer), '.vibing') and 'vibing' or 'markdown'
  )
  after_filetype()
  -- Other plugins' handlers may still be to come.
  vim.schedule(after_filetype)
  on('FileType', after_filetype)
  on('BufWinEnter', function()
    on_shown(chat)
  end)
  on('BufEnter', function()
    require('vibing.chat.window').last = buffer
    link.tell('seen', { buffer = buffer })
  end)
  on('InsertEnter', function()
    vim.schedule(require('vibing.chat.completion').offer_to_cmp)
    vim.schedule(require('vibing.chat.blink').offer)
  end)
  on_shown(chat)
  keys.bind(buffer)
end

---@param chat vibing.Chat
function M.undress(chat)
  vim.b[chat.buffer].vibing_is_chat_buffer = nil
  vim.bo[chat.buffer].buftype = ''
  api.nvim_buf_clear_namespace(chat.buffer, namespace, 0, -1)
  require('vibing.chat.gradient').set(chat.buffer, false)
  keys.unbind(chat.buffer)
end

---@param buffer integer
---@param path string
local function rename(buffer, path)
  local old = api.nvim_buf_get_name(buffer)
  local name = require('vibing.files').short_name(path)
  if vim.uv.fs_realpath(old) == path or not pcall(api.nvim_buf_set_name, buffer, name) then
    return
  end
  -- Neovim keeps the old name as a buffer of its own.
  for _, other in ipairs(old ~= '' and api.nvim_list_bufs() or {}) do
    if other ~= buffer and api.nvim_buf_get_name(other) == old then
      api.nvim_buf_delete(other, { force = true })
    end
  end
end

---@param chat vibing.Chat
---@param patch vibing.Patch
---@param has_shrunk boolean
function M.update(chat, patch, has_shrunk)
  local buffer, before = chat.buffer, chat.look
  local is_hidden = vim.fn.bufwinid(buffer) == -1
  chat.look = patch.look or before
  if patch.look then
    if not before or before.path ~= patch.look.path then
      chat.is_renaming = true
      rename(buffer, patch.look.path)
      chat.is_renaming = false
    end
    keys.bind_options(buffer, patch.look.options)
    require('vibing.chat.gradient').set(buffer, patch.look.status == 'responding')
    vim.cmd('redrawstatus!')
    if is_hidden and before and patch.look.askId and patch.look.askId ~= before.askId then
      ui.notify(patch.look.title .. ' waits for you. :VibingInbox')
    end
  end
  if patch.edits[1] or patch.turnsEnded > 0 or not before then
    folds.update(buffer, has_shrunk)
  end
  if chat.look and (patch.look or notes_row(buffer) ~= patch.notesRow) then
    show_notes(buffer, patch.notesRow, chat.look.notes)
  end
  keep_highlighting_quick(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    -- Neovim scrolls only the current window to keep its cursor in view.
    if has_shrunk or window ~= api.nvim_get_current_win() then
      api.nvim_win_call(window, function()
        -- An answered ask would leave the reply above the window, and nothing in it.
        if has_shrunk and vim.fn.line('.') > patch.notesRow then
          vim.fn.winrestview({ topline = 1 })
        end
        vim.fn.winline()
      end)
    end
  end
  for _ = 1, patch.turnsEnded do
    if not is_hidden then
      link.tell('seen', { buffer = buffer })
    elseif chat.look and chat.look.status ~= 'responding' then
      ui.notify(chat.look.title .. (chat.look.status == 'error' and ' has failed.' or ' has finished.'))
    end
    api.nvim_exec_autocmds(
      'User',
      { pattern = 'VibingResponseDone', modeline = false, data = { bufnr = buffer } }
    )
  end
end

---@param chat vibing.Chat
function M.show_offline(chat)
  local note = 'The bridge is not running. What you type is kept, and sending starts it.'
  show_notes(chat.buffer, notes_row(chat.buffer), { { note, 'VibingWarning' } })
  keys.bind_options(chat.buffer, 0)
  require('vibing.chat.gradient').set(chat.buffer, false)
  vim.cmd('redrawstatus!')
end

return M
