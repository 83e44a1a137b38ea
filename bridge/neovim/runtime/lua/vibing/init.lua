local M = {}

---The table given to `setup()`; nil before it.
---@type table?
M.options = nil

local function adopt_loaded_chats()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local name = vim.api.nvim_buf_get_name(buffer)
    if vim.endswith(name, '.md') or vim.endswith(name, '.vibing') then
      require('vibing.chat.detect').adopt_if_chat(buffer)
    end
  end
end

---Registers the commands. The rest is loaded afterwards, and the bridge started on first use.
---@param options? table
function M.setup(options)
  if vim.fn.has('nvim-0.10') == 0 then
    return vim.notify('[vibing] This Neovim is too old. Update it to 0.10 or newer.', vim.log.levels.WARN)
  end
  local agency = package.loaded['vibing.agency']
  if agency and (agency.is_agents() or agency.may_be_agents()) then
    error('An editor tool cannot call setup(); only the person can.', 0)
  end
  M.options = options or {}
  require('vibing.commands')
  local group = vim.api.nvim_create_augroup('vibing', {})
  vim.api.nvim_create_autocmd(
    'SessionLoadPost',
    { group = group, callback = vim.schedule_wrap(adopt_loaded_chats) }
  )
  vim.api.nvim_create_autocmd('BufReadPost', {
    group = group,
    pattern = { '*.md', '*.vibing' },
    callback = function(event)
      require('vibing.chat.detect').adopt_if_chat(event.buf)
    end,
  })
  -- A save that is made while the agent's command runs is not that command's doing.
  vim.api.nvim_create_autocmd('BufWritePost', {
    group = group,
    callback = function(event)
      require('vibing.link').tell('saved', { path = event.match })
    end,
  })
  vim.api.nvim_create_autocmd('CmdlineChanged', {
    group = group,
    pattern = ':',
    callback = function()
      if vim.fn.getcmdline():find('^%A*VibingEdit .?$') then
        require('vibing.code.edit').warm()
      end
    end,
  })
  -- Tools reach the Neovim that was active last.
  vim.api.nvim_create_autocmd('FocusGained', {
    group = group,
    callback = function()
      require('vibing.link').tell('ping', {})
    end,
  })
  vim.schedule(function()
    -- A plugin manager may call this only after the first files were read.
    adopt_loaded_chats()
    if not require('vibing.link').is_connected() then
      require('vibing.link').join()
    end
    if type(M.options) == 'table' and vim.tbl_get(M.options, 'dap', 'enabled') == true then
      require('vibing.debugger').follow_stops()
    end
  end)
  if package.loaded['vibing.link'] then
    require('vibing.link').greet()
  end
end

---Every option, merged and validated by the bridge.
---@return table
function M.get_config()
  return require('vibing.config').whole()
end

---@return vibing.Adapter?
function M.get_adapter()
  return M.options and require('vibing.adapter').new(M.get_config().adapter)
end

---For `%{v:lua.require'vibing'.statusline()}`. Empty while no bridge runs.
---@return string
function M.statusline()
  return package.loaded['vibing.link'] and require('vibing.statusline').text() or ''
end

return M
