-- A source for blink.cmp.
local completion = require('vibing.chat.completion')
local link = require('vibing.link')

local M = {}

function M.new()
  return setmetatable({}, { __index = M })
end

function M.enabled()
  return vim.b.vibing_is_chat_buffer == true and link.is_connected()
end

function M.get_trigger_characters()
  return { '/', '@', ':' }
end

---@param callback fun(response: table)
function M.get_completions(_, _, callback)
  local place = completion.here()
  link.call('complete', place, function(_, completions)
    local items = vim.tbl_map(function(each)
      local range = {
        start = { line = place.row, character = each.from },
        ['end'] = { line = place.row, character = #place.typed },
      }
      local kind =
        vim.lsp.protocol.CompletionItemKind[vim.startswith(each.insert, '/') and 'Keyword' or 'File']
      return {
        label = each.insert,
        detail = each.detail,
        kind = kind,
        textEdit = { newText = each.insert, range = range },
      }
    end, completions or {})
    callback({ items = items, is_incomplete_forward = true, is_incomplete_backward = true })
  end)
end

---Adds the source to the person's own, unless they have listed it themselves.
function M.offer()
  local blink = package.loaded['blink.cmp']
  if blink and blink.add_source_provider and not require('blink.cmp.config').sources.providers.vibing then
    blink.add_source_provider('vibing', { name = 'Vibing', module = 'vibing.chat.blink', score_offset = 100 })
    blink.add_filetype_source('markdown', 'vibing')
    blink.add_filetype_source('vibing', 'vibing')
  end
end

return M
