-- `:VibingRule`: a buffer whose `:write` proposes a rule.
local api = vim.api
local link = require('vibing.link')
local marks = require('vibing.code.marks')

local M = {}

---@param template string
local function open(template)
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, 'vibing://rule/' .. buffer)
  api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(template, '\n'))
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = 'acwrite', 'wipe', 'markdown'
  vim.bo[buffer].modified = false
  api.nvim_open_win(buffer, true, { split = 'below', height = 14 })
  api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buffer,
    callback = function()
      link.wait('ruleLink', { text = marks.text_of(buffer) }, nil, function(url)
        vim.bo[buffer].modified = false
        require('vibing.ui').open_in_browser(url)
      end)
    end,
  })
end

---@param given vibing.Given
function M.run(given)
  local selected = given.range > 0 and api.nvim_buf_get_lines(0, given.line1 - 1, given.line2, false) or {}
  link.wait(
    'ruleTemplate',
    { path = marks.path_of(api.nvim_get_current_buf()), selected = selected },
    nil,
    open
  )
end

return M
