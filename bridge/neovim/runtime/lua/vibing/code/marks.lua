-- Draws the agent's hunks and the rules' violations in the buffers of files.
local api = vim.api
local link = require('vibing.link')

local M = {}

---@class vibing.Marks
---@field needsText? boolean
---@field runs { row: integer, added: integer, removed: string[] }[]
---@field violations { row: integer, message: string }[]

local hunks = api.nvim_create_namespace('vibing_hunks')
local rules = api.nvim_create_namespace('vibing_rules')
local most_bytes, pause_ms = 2e6, 200

---Where a buffer has marks, or may get some by being edited.
---@type table<integer, boolean>
local is_watched = {}

---@param buffer integer
---@return string? path Nothing unless it stands for a file.
function M.path_of(buffer)
  local name = api.nvim_buf_get_name(buffer)
  return name ~= '' and vim.bo[buffer].buftype == '' and (vim.uv.fs_realpath(name) or name) or nil
end

---@param buffer integer
---@return string
function M.text_of(buffer)
  return table.concat(api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

---@param buffer integer
---@param marks vibing.Marks
local function draw(buffer, marks)
  local count, tab = api.nvim_buf_line_count(buffer), (' '):rep(vim.bo[buffer].tabstop)
  api.nvim_buf_clear_namespace(buffer, hunks, 0, -1)
  for _, run in ipairs(marks.runs) do
    local removed = {}
    for at, line in ipairs(run.removed) do
      removed[at] = { { line:gsub('\t', tab) .. ' ', 'VibingRemoved' } }
    end
    api.nvim_buf_set_extmark(buffer, hunks, math.min(run.row, count - 1), 0, {
      end_row = run.added > 0 and run.row + run.added or nil,
      hl_group = 'VibingAdded',
      hl_eol = true,
      virt_lines = removed,
      virt_lines_above = run.row < count,
      strict = false,
    })
  end
  -- Neovim does not scroll to what stands above the first line.
  local top = marks.runs[1]
  for _, window in ipairs(top and top.row == 0 and vim.fn.win_findbuf(buffer) or {}) do
    api.nvim_win_call(window, function()
      return vim.fn.line('w0') == 1 and vim.fn.winrestview({ topfill = #top.removed })
    end)
  end
  local diagnostics = {}
  for at, each in ipairs(marks.violations) do
    diagnostics[at] = { lnum = each.row, col = 0, message = each.message, source = 'vibeward', severity = 2 }
  end
  vim.diagnostic.set(rules, buffer, diagnostics)
end

---@param buffer integer
---@param done? fun()
function M.refresh(buffer, done)
  done = done or function() end
  local path = api.nvim_buf_is_loaded(buffer) and link.is_connected() and M.path_of(buffer)
  if not path or api.nvim_buf_get_offset(buffer, api.nvim_buf_line_count(buffer)) > most_bytes then
    return done()
  end
  local tick = api.nvim_buf_get_changedtick(buffer)
  ---@param text? string
  local function ask(text)
    link.call('marks', { path = path, text = text, isModified = vim.bo[buffer].modified }, function(_, marks)
      if not marks or not api.nvim_buf_is_loaded(buffer) then
        return done()
      elseif api.nvim_buf_get_changedtick(buffer) ~= tick then
        return M.refresh(buffer, done)
      elseif marks.needsText then
        return ask(M.text_of(buffer))
      elseif text or is_watched[buffer] then
        draw(buffer, marks)
      end
      is_watched[buffer] = text ~= nil
      done()
    end)
  end
  ask()
end

---Those in view, and those that have marks. The others are asked about when they come into view.
function M.refresh_all()
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    if info.windows[1] or is_watched[info.bufnr] then
      M.refresh(info.bufnr)
    end
  end
end

local group = api.nvim_create_augroup('vibing_marks', {})
api.nvim_create_autocmd({ 'BufWinEnter', 'BufWritePost', 'BufModifiedSet', 'FileChangedShellPost' }, {
  group = group,
  callback = function(event)
    M.refresh(event.buf)
  end,
})
api.nvim_create_autocmd('FocusGained', { group = group, callback = M.refresh_all })
api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
  group = group,
  callback = function(event)
    if not is_watched[event.buf] then
      return
    end
    local tick = api.nvim_buf_get_changedtick(event.buf)
    vim.defer_fn(function()
      if api.nvim_buf_is_loaded(event.buf) and api.nvim_buf_get_changedtick(event.buf) == tick then
        M.refresh(event.buf)
      end
    end, pause_ms)
  end,
})

return M
