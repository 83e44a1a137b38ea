-- Closes the folds that the bridge names. They are manual ones, which cost nothing while a reply streams.
local api = vim.api
local link = require('vibing.link')

local M = {}

---By window: the buffer that was folded there, and the line up to which.
---@type table<integer, { buffer: integer, line: integer }>
local done = {}
---@type table<integer, boolean>
local is_asked, is_due = {}, {}

---@return string
function M.text()
  local lines = vim.fn.getline(vim.v.foldstart, math.min(vim.v.foldend, vim.v.foldstart + 12)) --[[@as string[] ]]
  local text = table.concat(lines, ' '):gsub(vim.pesc(vim.fn.getcwd() .. '/'), '')
  return vim.trim((text:gsub('<!%-%-.-%-%->', ''):gsub('%s+', ' ')))
end

---@param window integer
---@param folds { [1]: integer, [2]: integer }[]
local function close(window, folds)
  local state, options = done[window], vim.wo[window][0]
  if state.line == 0 then
    options.foldmethod, options.foldenable = 'manual', true
    options.foldtext = "v:lua.require'vibing.chat.folds'.text()"
    options.fillchars = vim.wo[window].fillchars:gsub('fold:[^,]*,?', ''):gsub('[^,]$', '%0,') .. 'fold: '
    options.winhighlight = 'Folded:VibingNote'
    vim.cmd('silent! normal! zE')
  end
  for _, fold in ipairs(folds) do
    if fold[1] > state.line and vim.fn.foldlevel(fold[1]) == 0 then
      vim.cmd(('%d,%dfold'):format(fold[1], fold[2]))
    end
  end
  state.line = math.max(state.line, folds[1] and folds[#folds][2] or 0)
end

---Folds what is new. After the chat has shrunk, as by a rewind, nothing is known to be folded.
---@param buffer integer
---@param has_shrunk? boolean
function M.update(buffer, has_shrunk)
  local windows, from = vim.fn.win_findbuf(buffer), math.huge
  for _, window in ipairs(windows) do
    local state = done[window]
    if
      not state
      or state.buffer ~= buffer
      or (has_shrunk and state.line > api.nvim_buf_line_count(buffer))
    then
      done[window] = { buffer = buffer, line = 0 }
    end
    from = math.min(from, done[window].line + 1)
  end
  is_due[buffer] = is_asked[buffer]
  if
    is_asked[buffer]
    or not windows[1]
    or not link.is_connected()
    or require('vibing.config').get('ui', 'folds') == false
  then
    return
  end
  is_asked[buffer] = true
  link.call('folds', { buffer = buffer, fromLine = from }, function(_, found)
    is_asked[buffer] = nil
    if not found or not api.nvim_buf_is_loaded(buffer) then
      return
    end
    for _, window in
      ipairs(found.folds[1] and found.lineCount <= api.nvim_buf_line_count(buffer) and windows or {})
    do
      if api.nvim_win_is_valid(window) and api.nvim_win_get_buf(window) == buffer then
        api.nvim_win_call(window, function()
          local view = vim.fn.winsaveview()
          close(window, found.folds)
          vim.fn.winrestview(view)
        end)
      end
    end
    if is_due[buffer] then
      M.update(buffer)
    end
  end)
end

return M
