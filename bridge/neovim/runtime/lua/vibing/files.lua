local M = {}

---A path as it is typed after a command, with `%`, `~` and escaped spaces.
---@param typed string
---@return string
function M.absolute(typed)
  typed = vim.trim(typed)
  local path = vim.uv.fs_stat(typed) and typed or vim.fn.expandcmd(typed):gsub('\\ ', ' ')
  return vim.fn.fnamemodify(path, ':p')
end

---From the working directory, unless that could be taken for a URL.
---@param path string
---@return string
function M.short_name(path)
  local short = vim.fn.fnamemodify(path, ':.')
  return short:find('^[%w_.][^:]*$') and short or path
end

---By its exact name: nothing in it is expanded or run.
---@param path string
---@return integer
function M.load(path)
  local buffer = vim.fn.bufadd(M.short_name(path))
  -- Another Neovim's swap file would stop everything at a prompt.
  local shortmess = vim.o.shortmess
  vim.o.shortmess = shortmess .. 'A'
  local ok, problem = pcall(vim.fn.bufload, buffer)
  vim.o.shortmess = shortmess
  assert(ok, problem)
  vim.bo[buffer].buflisted = true
  return buffer
end

---@param window integer
---@return boolean
local function is_for_files(window)
  local buffer = vim.api.nvim_win_get_buf(window)
  return vim.fn.win_gettype(window) == '' and vim.bo[buffer].buftype == ''
end

---Shows a file beside the chat, if there is a window for files.
---@param place { path: string, line: integer? }
function M.open(place)
  local buffer = M.load(place.path)
  local windows = { vim.fn.bufwinid(buffer), vim.fn.win_getid(), vim.fn.win_getid(vim.fn.winnr('#')) }
  local window = vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(function(id)
    return id > 0 and is_for_files(id)
  end)
  if window then
    vim.api.nvim_set_current_win(window)
  end
  vim.fn.setpos("''", vim.fn.getpos('.'))
  vim.cmd('hide buffer ' .. buffer)
  if place.line then
    vim.fn.cursor(place.line, 1)
  end
end

---@return string[]
function M.loaded_paths()
  local paths = {}
  for _, info in ipairs(vim.fn.getbufinfo({ buflisted = 1, bufloaded = 1 })) do
    if info.name ~= '' and vim.bo[info.bufnr].buftype == '' then
      table.insert(paths, info.name)
    end
  end
  return paths
end

---If its file has changed, whatever 'autoread' says.
---@param buffer integer
function M.read_again(buffer)
  local wanted = not vim.go.autoread
  if wanted then
    vim.bo[buffer].autoread = true
  end
  pcall(vim.api.nvim_command, 'silent checktime ' .. buffer)
  if wanted then
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd('set autoread<')
    end)
  end
end

---Takes in what an agent wrote. Unsaved text is merged where `:VibingEdit` asked for the change. Any other buffer
---that has some is left as it is, and named if it is among `changed`.
---@param changed string[]
function M.reload(changed)
  local edit = package.loaded['vibing.code.edit']
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    local buffer = info.bufnr
    local path = vim.bo[buffer].buftype == '' and vim.uv.fs_realpath(info.name)
    if path and info.changed == 0 then
      M.read_again(buffer)
    elseif path and vim.tbl_contains(changed, path) then
      if edit and edit.all[buffer] and edit.all[buffer].saved then
        edit.merge(buffer)
      else
        local name = vim.fn.fnamemodify(path, ':~:.')
        require('vibing.ui').notify(name .. ' changed on disk. Your unsaved text was kept.', 'WARN')
      end
    end
  end
end

return M
