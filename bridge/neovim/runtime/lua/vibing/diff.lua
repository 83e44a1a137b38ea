-- The `gd` viewer: a turn's files beside the diff of one.
local api = vim.api
local link = require('vibing.link')
local ui = require('vibing.ui')

local M = {}

---@class vibing.Diff
---@field text string
---@field lines vibing.DiffLine[] One for each row.

---@class vibing.Changes
---@field files string[]
---@field selected integer
---@field patch? string
---@field diff? vibing.Diff
---@field title? string
---@field worktree? table[] What the bridge finds each file's diff by.

---@param chat_buffer integer
---@param changes vibing.Changes
function M.open(chat_buffer, changes)
  local origin = api.nvim_get_current_win()
  local whole = ui.centred(math.floor(vim.o.columns * 0.9), math.floor(vim.o.lines * 0.8))
  local list_width = math.floor(whole.width * 0.28)
  local list_buffer, diff_buffer = ui.scratch('vibing-files'), ui.scratch('diff')
  ---@param buffer integer
  ---@param shape table
  local function float(buffer, shape)
    local window =
      api.nvim_open_win(buffer, true, vim.tbl_extend('force', whole, { style = 'minimal' }, shape))
    vim.wo[window].wrap = false
    return window
  end
  local keys = changes.patch and ' x/r/R revert hunk/file/all · a keep · c comment · d side by side '
    or changes.worktree and ' c comment · m next step · d side by side · q close '
    or ' c comment · q close '
  local has_border = whole.border ~= 'none' and whole.border ~= ''
  local diff_window = float(diff_buffer, {
    col = whole.col + list_width + 2,
    width = math.max(1, whole.width - list_width - 2),
    footer = has_border and keys or nil,
  })
  local title = (' %s '):format(changes.title or 'Files')
  local list_window = float(list_buffer, { width = list_width, title = has_border and title or nil })
  vim.wo[list_window].cursorline = true
  ui.fill(list_buffer, table.concat(changes.files, '\n'))

  ---@type string?
  local shown
  ---@type vibing.Diff?
  local shown_diff
  ---@type vibing.DiffLine[]
  local lines = {}
  ---@param number integer
  ---@param row integer
  local function show(number, row)
    local file = changes.files[number]
    ---@param problem? string
    ---@param diff? vibing.Diff
    local function fill(problem, diff)
      if shown == file and api.nvim_win_is_valid(diff_window) then
        lines = diff and diff.lines or {}
        ui.fill(diff_buffer, diff and diff.text or problem or '')
        vim.wo[diff_window].wrap = problem ~= nil
        shown_diff = diff
        require('vibing.diff-look').dress(diff_buffer, file, lines)
        api.nvim_win_set_cursor(diff_window, { math.min(row, api.nvim_buf_line_count(diff_buffer)), 0 })
      end
    end
    if changes.diff then
      return fill(nil, changes.diff)
    end
    local params = changes.worktree and changes.worktree[number] or { patch = changes.patch, file = file }
    params.buffer = chat_buffer
    link.call(changes.worktree and 'worktreeDiff' or 'diff', params, fill)
  end
  ---@param number integer
  local function select(number)
    local file = changes.files[number]
    if file and file ~= shown then
      shown, lines = file, {}
      api.nvim_win_set_cursor(list_window, { number, 0 })
      show(number, 1)
    end
  end
  local function list_verdicts()
    local params = { buffer = chat_buffer, patch = changes.patch, files = changes.files }
    link.call('fileList', params, function(_, list)
      if list and api.nvim_win_is_valid(list_window) then
        ui.fill(list_buffer, list)
      end
    end)
  end
  local function number()
    return api.nvim_win_get_cursor(list_window)[1]
  end
  local function close()
    if vim.tbl_contains({ list_window, diff_window }, api.nvim_get_current_win()) then
      pcall(api.nvim_set_current_win, origin)
    end
    pcall(api.nvim_win_close, diff_window, true)
    pcall(api.nvim_win_close, list_window, true)
  end
  local function switch()
    api.nvim_set_current_win(api.nvim_get_current_win() == list_window and diff_window or list_window)
  end
  ---@param name 'revert'|'keep'|'unrevert'
  ---@param scope 'hunk'|'file'|'turn'
  local function judge(name, scope)
    return function()
      local row = api.nvim_win_get_cursor(diff_window)[1]
      if not changes.patch then
        return ui.notify('Only the changes of a turn can be kept or reverted here.', 'WARN')
      elseif scope == 'hunk' and not (api.nvim_get_current_win() == diff_window and lines[row]) then
        return ui.notify('Press <Tab>, and put the cursor on a hunk.', 'WARN')
      end
      local argument = vim.json.encode({
        patch = changes.patch,
        file = scope ~= 'turn' and changes.files[number()] or nil,
        hunk = scope == 'hunk' and math.max(0, lines[row].hunk) or nil,
      })
      local params = { buffer = chat_buffer, name = name, argument = argument, needsTrust = name ~= 'keep' }
      link.wait('command', params, nil, function()
        if name == 'revert' and (scope == 'turn' or scope == 'file' and #changes.files == 1) then
          close()
        elseif api.nvim_win_is_valid(list_window) then
          list_verdicts()
          show(number(), row)
        end
      end)
    end
  end
  local function comment()
    local first, last = vim.fn.line('v'), vim.fn.line('.')
    local is_on_diff = api.nvim_get_current_win() == diff_window
    local chosen = is_on_diff and vim.list_slice(lines, math.min(first, last), math.max(first, last)) or {}
    local file = changes.files[number()]
    if changes.worktree and number() == 1 then
      return ui.notify('Choose a file to comment on.', 'WARN')
    end
    if vim.fn.mode() ~= 'n' then
      vim.cmd.normal({ vim.keycode('<Esc>'), bang = true })
    end
    ui.on_input({ prompt = 'Comment: ' }, function(text)
      local argument = vim.json.encode({ file = file, lines = chosen, text = text })
      local name = changes.worktree and 'worktree-comment' or 'comment'
      link.wait('command', { buffer = chat_buffer, name = name, argument = argument }, nil, function()
        if not changes.worktree then
          ui.notify('The comment is in your next message.')
        elseif api.nvim_win_is_valid(list_window) then
          show(number(), last)
        end
      end)
    end)
  end
  local function next_step()
    close()
    vim.cmd.VibingWorktreeNext()
  end

  local bindings = {
    q = close,
    ['<Esc>'] = close,
    ['<Tab>'] = switch,
    ['<S-Tab>'] = switch,
    ['<CR>'] = function()
      select(number())
      api.nvim_set_current_win(diff_window)
    end,
    ['<C-j>'] = function()
      select(number() + 1)
    end,
    ['<C-k>'] = function()
      select(number() - 1)
    end,
    x = judge('revert', 'hunk'),
    r = judge('revert', 'file'),
    R = judge('revert', 'turn'),
    s = judge('keep', 'hunk'),
    a = judge('keep', 'file'),
    A = judge('keep', 'turn'),
    u = judge('unrevert', 'file'),
    U = judge('unrevert', 'turn'),
    c = comment,
    m = changes.worktree and next_step or nil,
    d = function()
      if shown and shown_diff then
        close()
        require('vibing.diff-look').side_by_side(shown, shown_diff)
      end
    end,
  }
  for _, buffer in ipairs({ list_buffer, diff_buffer }) do
    for key, run in pairs(bindings) do
      vim.keymap.set('n', key, run, { buffer = buffer, nowait = true })
    end
    api.nvim_create_autocmd('BufWipeout', { buffer = buffer, callback = vim.schedule_wrap(close) })
  end
  vim.keymap.set('x', 'c', comment, { buffer = diff_buffer, nowait = true })
  api.nvim_create_autocmd('CursorMoved', {
    buffer = list_buffer,
    callback = function()
      select(number())
    end,
  })
  select(changes.selected + 1)
  if changes.patch then
    list_verdicts()
  end
end

return M
