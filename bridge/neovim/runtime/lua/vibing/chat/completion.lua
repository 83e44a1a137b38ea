local link = require('vibing.link')

local M = {}

---@class vibing.Completion
---@field insert string
---@field from integer
---@field detail? string

---@return table
function M.here()
  local typed = vim.api.nvim_get_current_line():sub(1, vim.fn.col('.') - 1)
  return { buffer = vim.api.nvim_get_current_buf(), row = vim.fn.line('.') - 1, typed = typed }
end

---@type vibing.Completion[]
local found = {}

---@param find_start integer
---@return integer|table[]
function M.omnifunc(find_start)
  if find_start == 1 then
    found = {}
    link.wait('complete', M.here(), 1000, function(completions)
      found = completions
    end)
    return found[1] and found[1].from or -3
  end
  return vim.tbl_map(function(completion)
    return { word = completion.insert, menu = (completion.detail or ''):sub(1, 60) }
  end, found)
end

local source = {}

function source.is_available()
  return vim.b.vibing_is_chat_buffer == true and link.is_connected()
end

function source.get_trigger_characters()
  return { '/', '@', ':', ' ' }
end

function source.get_keyword_pattern()
  return [[\S\+]]
end

---@param callback fun(response: table)
function source.complete(_, _, callback)
  link.call('complete', M.here(), function(_, completions)
    local items = vim.tbl_map(function(completion)
      return { label = completion.insert, detail = completion.detail }
    end, completions or {})
    callback({ items = items, isIncomplete = true })
  end)
end

local is_registered = false

---Puts the source before the person's own, in the current chat.
function M.offer_to_cmp()
  local cmp = package.loaded.cmp
  if cmp and not is_registered then
    is_registered = true
    cmp.register_source('vibing', source)
  end
  if cmp and cmp.get_config and vim.b.vibing_is_chat_buffer then
    local others = vim.tbl_filter(function(other)
      return other.name ~= 'vibing'
    end, cmp.get_config().sources or {})
    cmp.setup.buffer({ sources = vim.list_extend({ { name = 'vibing' } }, others) })
  end
end

return M
