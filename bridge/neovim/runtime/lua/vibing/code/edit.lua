-- `:VibingEdit`: sends a range, and shows on it what the agent does and asks.
local api = vim.api
local keys = require('vibing.chat.keys')
local link = require('vibing.link')
local marks = require('vibing.code.marks')
local ui = require('vibing.ui')

local M = {}

local namespace = api.nvim_create_namespace('vibing_edit')
local range_mark = 1

---@class vibing.Edit
---@field saved? string The text that the buffer last shared with its file, if that is known.
---@field is_running? boolean

---@type table<integer, vibing.Edit>
M.all = {}

---@param buffer integer
---@return integer first, integer last Rows, from 0.
local function range_of(buffer)
  local mark = api.nvim_buf_get_extmark_by_id(buffer, namespace, range_mark, { details = true })
  local end_row = api.nvim_buf_line_count(buffer) - 1
  local first = math.min(mark[1] or 0, end_row)
  return first, math.max(first, math.min(end_row, mark[3] and mark[3].end_row or first))
end

---@param buffer integer
---@param first integer
---@param last integer
---@param notes { [1]: string, [2]: string }[]
local function mark_range(buffer, first, last, notes)
  api.nvim_buf_set_extmark(buffer, namespace, first, 0, {
    id = range_mark,
    end_row = last,
    number_hl_group = notes[1] and 'VibingHint' or nil,
    line_hl_group = notes[1] and 'VibingEditing' or nil,
    virt_lines = ui.virtual_lines(buffer, notes),
  })
end

---@param buffer integer
local function follow(buffer)
  M.all[buffer] = { saved = not vim.bo[buffer].modified and marks.text_of(buffer) or nil }
  local group = api.nvim_create_augroup('vibing_edit_' .. buffer, {})
  api.nvim_create_autocmd({ 'BufWritePost', 'BufReadPost' }, {
    group = group,
    buffer = buffer,
    callback = function(event)
      -- `:write {other}` leaves the buffer's own file as it was.
      if event.event == 'BufReadPost' or not vim.bo[buffer].modified then
        M.all[buffer].saved = marks.text_of(buffer)
      end
    end,
  })
  api.nvim_create_autocmd('BufDelete', {
    group = group,
    buffer = buffer,
    callback = function()
      M.all[buffer] = nil
      link.tell('endEdit', { buffer = buffer })
      api.nvim_del_augroup_by_id(group)
    end,
  })
end

---Starts the agent while the prompt is typed.
function M.warm()
  local buffer = api.nvim_get_current_buf()
  local path = marks.path_of(buffer)
  if path then
    link.call('warmEdit', { buffer = buffer, path = path }, function() end)
  end
end

---@param buffer integer
---@param prompt string
local function send(buffer, prompt)
  -- The agent works on the file. Writing may reformat it, so the range is read afterwards.
  api.nvim_buf_call(buffer, function()
    vim.cmd(vim.uv.fs_stat(api.nvim_buf_get_name(buffer)) and 'silent update' or 'silent write')
  end)
  assert(not vim.bo[buffer].modified, 'The buffer could not be written, so nothing was sent.')
  M.all[buffer].saved = marks.text_of(buffer)
  local first, last = range_of(buffer)
  local diagnostics = {}
  for _, each in ipairs(vim.diagnostic.get(buffer)) do
    if each.lnum <= last and (each.end_lnum or each.lnum) >= first then
      local severity = tostring(vim.diagnostic.severity[each.severity]):lower()
      table.insert(diagnostics, { row = each.lnum, severity = severity, message = each.message })
    end
  end
  link.call('editRange', {
    buffer = buffer,
    path = marks.path_of(buffer),
    lines = { from = first + 1, to = last + 1 },
    text = table.concat(api.nvim_buf_get_lines(buffer, first, last + 1, false), '\n'),
    diagnostics = diagnostics,
    prompt = prompt,
  })
end

---With no range: the last one again, else the cursor's line.
---@param given vibing.Given
function M.run(given)
  local buffer = api.nvim_get_current_buf()
  assert(marks.path_of(buffer), 'This buffer has no file. Give it one with :write {name}')
  if given.range > 0 or not M.all[buffer] then
    mark_range(buffer, given.line1 - 1, given.line2 - 1, {})
  end
  if not M.all[buffer] then
    follow(buffer)
  end
  if vim.trim(given.args) ~= '' then
    return send(buffer, given.args)
  end
  M.warm()
  ui.on_input({ prompt = 'Edit: ' }, function(prompt)
    send(buffer, prompt)
  end)
end

---@param buffer integer
---@param look { notes: { [1]: string, [2]: string }[], askId: string?, options: integer }
function M.show(buffer, look)
  if not M.all[buffer] or not api.nvim_buf_is_loaded(buffer) then
    return
  end
  M.all[buffer].is_running = look.notes[1] ~= nil
  local first, last = range_of(buffer)
  mark_range(buffer, first, last, look.notes)
  keys.bind_options(buffer, look.options, function(option)
    link.call('answerEdit', { buffer = buffer, option = option, askId = look.askId })
  end)
end

function M.on_disconnect()
  for buffer in pairs(M.all) do
    M.show(buffer, { notes = {}, options = 0 })
  end
end

---Reads the agent's change into a buffer with unsaved text, and makes the person's edits again on top.
---@param buffer integer
function M.merge(buffer)
  local tick, window = api.nvim_buf_get_changedtick(buffer), vim.fn.bufwinid(buffer)
  local cursor = window ~= -1 and api.nvim_win_get_cursor(window) or { 1, 0 }
  local params = {
    path = marks.path_of(buffer),
    saved = M.all[buffer].saved .. '\n',
    text = marks.text_of(buffer) .. '\n',
    row = cursor[1] - 1,
  }
  link.call('mergeUnsaved', params, function(problem, merged)
    if problem then
      return ui.notify(problem, 'WARN')
    elseif not merged or not M.all[buffer] then
      return
    elseif api.nvim_buf_get_changedtick(buffer) ~= tick then
      return M.merge(buffer)
    end
    -- Only reading the file spares the next `:write` its warning that the file has changed.
    vim.bo[buffer].modified = false
    require('vibing.files').read_again(buffer)
    if marks.text_of(buffer) .. '\n' ~= merged.disk then
      -- It has changed once more.
      api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(params.text:sub(1, -2), '\n'))
      M.all[buffer].saved = params.saved:sub(1, -2)
      return ui.notify('The file changed again. Your text was kept; :write overwrites the change.', 'WARN')
    end
    for _, edit in ipairs(merged.edits) do
      api.nvim_buf_set_lines(buffer, edit.from, edit.to, false, edit.lines)
    end
    pcall(api.nvim_win_set_cursor, window, { merged.row + 1, cursor[2] })
  end)
end

return M
