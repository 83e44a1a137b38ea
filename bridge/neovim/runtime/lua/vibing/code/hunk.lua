-- `:VibingHunk`.
local link = require('vibing.link')
local marks = require('vibing.code.marks')

local M = {}

---@param given vibing.Given
function M.run(given)
  local action, comment = given.args:match('^(%S*)%s*(.*)$')
  local buffer = vim.api.nvim_get_current_buf()
  local path = marks.path_of(buffer)
  -- A revert works on the file, and keeps what the person has changed in it.
  if action == 'revert' and path then
    vim.cmd('silent update')
  end
  local params = {
    action = action,
    comment = comment,
    isWhole = given.bang,
    path = path or '',
    row = vim.fn.line('.') - 1,
    text = path and marks.text_of(buffer) or '',
  }
  link.wait('hunk', params, nil, function(place)
    if place then
      require('vibing.files').open(place)
    end
  end)
  local is_drawn = false
  marks.refresh_all()
  marks.refresh(vim.api.nvim_get_current_buf(), function()
    is_drawn = true
  end)
  vim.wait(1000, function()
    return is_drawn
  end, 1)
end

return M
