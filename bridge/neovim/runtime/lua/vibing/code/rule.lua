-- `:VibingRule`: a buffer whose `:write` proposes a rule.
local api = vim.api
local link = require('vibing.link')
local marks = require('vibing.code.marks')

local M = {}

---@param template string
local function open(template)
  require('vibing.draft').open('rule', template, { split = 'below', height = 14 }, function(buffer, text)
    link.wait('ruleLink', { text = text }, nil, function(url)
      vim.bo[buffer].modified = false
      require('vibing.ui').open_in_browser(url)
    end)
  end)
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
