-- Colours and line numbers for the `gd` viewer, and its side-by-side form.
local api = vim.api
local ui = require('vibing.ui')

local M = {}

---@alias vibing.DiffLine { hunk: integer, kind: string, text: string, old: integer?, new: integer? }

local namespace = api.nvim_create_namespace('vibing_diff')
local groups = { added = 'VibingAdded', removed = 'VibingRemoved', hunk = 'VibingNote', note = 'VibingNote' }

---@param buffer integer
---@param file string
---@param lines vibing.DiffLine[] One for each row.
---@param side? 'old'|'new' Without one, both numbers are shown and the changed lines coloured.
function M.dress(buffer, file, lines, side)
  pcall(vim.treesitter.stop, buffer)
  vim.bo[buffer].syntax = vim.filetype.match({ filename = file }) or 'diff'
  api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for row, line in ipairs(lines) do
    local numbers = side and ('%4s '):format(line[side] or '')
      or ('%4s %4s '):format(line.old or '', line.new or '')
    api.nvim_buf_set_extmark(buffer, namespace, row - 1, 0, {
      virt_text = { { numbers, 'LineNr' } },
      virt_text_pos = 'inline',
      line_hl_group = not side and groups[line.kind] or nil,
      strict = false,
    })
  end
end

---In a tab of its own, in Neovim's diff mode.
---@param file string
---@param diff vibing.Diff
function M.side_by_side(file, diff)
  local rows = vim.split(diff.text, '\n')
  for _, side in ipairs({ 'old', 'new' }) do
    local lines, texts = {}, {}
    for at, line in ipairs(diff.lines) do
      if line[side] or not (line.old or line.new) then
        table.insert(lines, line)
        table.insert(texts, line[side] and rows[at]:sub(2) or rows[at])
      end
    end
    local buffer = ui.scratch('')
    ui.fill(buffer, table.concat(texts, '\n'))
    vim.cmd((side == 'old' and 'tab sbuffer ' or 'vertical rightbelow sbuffer ') .. buffer)
    M.dress(buffer, file, lines, side)
    vim.wo[0][0].winbar = (side == 'old' and 'Before: ' or 'After: ') .. file:gsub('%%', '%%%%')
    vim.wo[0][0].number, vim.wo[0][0].relativenumber = false, false
    vim.cmd.diffthis()
    vim.keymap.set('n', 'q', '<Cmd>tabclose<CR>', { buffer = buffer, nowait = true })
  end
end

return M
