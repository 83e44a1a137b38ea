-- A text that is edited as a commit message is: it counts once it has been written and its window closed.
local api = vim.api

local M = {}

---Opens Markdown in a buffer with no file, whose `:write` calls `write`.
---@param name string
---@param text string
---@param window vim.api.keyset.win_config
---@param write fun(buffer: integer, text: string)
---@return integer buffer
function M.open(name, text, window, write)
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, ('vibing://%s/%d'):format(name, buffer))
  api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, '\n'))
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = 'acwrite', 'wipe', 'markdown'
  vim.bo[buffer].modified = false
  api.nvim_open_win(buffer, true, window)
  api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buffer,
    callback = function()
      write(buffer, table.concat(api.nvim_buf_get_lines(buffer, 0, -1, false), '\n'))
    end,
  })
  return buffer
end

---@param name string
---@param text string
---@param notes { [1]: string, [2]: string }[] Shown below its first line, each with its highlight group.
---@return string? written
function M.edit(name, text, notes)
  return require('vibing.link').await(vim.schedule_wrap(function(resume)
    local written
    local buffer = M.open(name, text, { split = 'below', win = -1 }, function(buffer, now)
      written = now
      vim.bo[buffer].modified = false
    end)
    api.nvim_buf_set_extmark(buffer, api.nvim_create_namespace('vibing.draft'), 0, 0, {
      virt_lines = require('vibing.ui').virtual_lines(buffer, notes),
      right_gravity = false,
    })
    api.nvim_create_autocmd('BufWipeout', {
      buffer = buffer,
      callback = function()
        -- Changes that were thrown away with `:q!` call it all off.
        resume(not vim.bo[buffer].modified and written or nil)
      end,
    })
  end))
end

return M
