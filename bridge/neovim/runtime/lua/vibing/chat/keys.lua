local api = vim.api
local config = require('vibing.config')
local link = require('vibing.link')
local ui = require('vibing.ui')

local M = {}

---@param buffer integer
---@return string?
local function ask_id(buffer)
  local look = require('vibing.chat.buffer').all[buffer].look
  return look and look.askId
end

---Off the options, where a second press would answer the next ask unread.
---@param buffer integer
---@return vibing.Done
local function after_answering(buffer)
  return function(problem, answered)
    if problem then
      ui.notify(problem, 'WARN')
    elseif answered and api.nvim_get_current_buf() == buffer and api.nvim_get_mode().mode == 'n' then
      vim.fn.cursor(vim.fn.line('$'), 1)
    end
  end
end

---@type table<string, fun(buffer: integer)>
local actions = {}

function actions.send(buffer)
  local paths = require('vibing.files').loaded_paths()
  local params = { buffer = buffer, row = vim.fn.line('.') - 1, askId = ask_id(buffer), openFiles = paths }
  link.call('send', params, after_answering(buffer))
end

function actions.cancel(buffer)
  link.call('cancel', { buffer = buffer })
end

function actions.add_context()
  ui.on_input({ prompt = 'Add to the context: ', completion = 'file' }, function(path)
    require('vibing.context').add_path(path)
  end)
end

function actions.open_diff(buffer)
  local params = { buffer = buffer, row = vim.fn.line('.') - 1, word = M.word() }
  link.wait('changes', params, nil, function(changes)
    require('vibing.diff').open(buffer, changes)
  end)
end

function actions.open_file(buffer)
  link.wait('openFile', { buffer = buffer, line = api.nvim_get_current_line(), word = M.word() })
end

function actions.open_url()
  local line, chosen = api.nvim_get_current_line(), nil
  for from, url in line:gmatch('()(https?://[^%s<>"`%]]+)') do
    chosen = (not chosen or from <= vim.fn.col('.')) and url or chosen
  end
  if not chosen then
    return ui.notify('There is no URL on this line.', 'WARN')
  end
  -- A closing bracket belongs to it only if it opened one.
  chosen = chosen:gsub(chosen:find('(', 1, true) and '[.,;:!?]+$' or '[).,;:!?*]+$', '')
  local _, problem = vim.ui.open(chosen)
  if problem then
    ui.notify(problem, 'WARN')
  end
end

function M.word()
  local ok, word = pcall(vim.fn.expand, '<cfile>')
  return ok and word or ''
end

---@param buffer integer
---@param redo boolean
local function undo(buffer, redo)
  if not link.is_connected() then
    return vim.cmd('normal! ' .. vim.v.count1 .. (redo and '\18' or 'u'))
  end
  link.wait('undo', { buffer = buffer, count = vim.v.count1, redo = redo }, nil, function(place)
    if not place then
      api.nvim_echo({ { redo and 'Already at newest change' or 'Already at oldest change' } }, false, {})
    elseif api.nvim_get_current_buf() == buffer then
      vim.fn.cursor(place[1] + 1, place[2] + 1)
    end
  end)
end

---@param buffer integer
---@param key string
---@param what string
---@param run fun()
local function map(buffer, key, what, run)
  if key ~= '' then
    vim.keymap.set('n', key, run, { buffer = buffer, desc = 'Vibing: ' .. what, nowait = true })
  end
end

---While Neovim is busy, as when it draws a reply, CTRL-C interrupts it and no mapping runs.
---@param key string
local function catch_interrupt(key)
  if key == '\3' and vim.b.vibing_is_chat_buffer and api.nvim_get_mode().mode == 'n' then
    if vim.fn.maparg('<C-c>', 'n', false, true).desc == 'Vibing: cancel' then
      link.tell('cancel', { buffer = api.nvim_get_current_buf() })
    end
  end
end

---@param buffer integer
function M.bind(buffer)
  vim.on_key(catch_interrupt, api.nvim_create_namespace('vibing_interrupt'))
  map(buffer, 'q', 'close', require('vibing.chat.window').close)
  map(buffer, 'u', 'undo', function()
    undo(buffer, false)
  end)
  map(buffer, '<C-r>', 'redo', function()
    undo(buffer, true)
  end)
  for name, action in pairs(actions) do
    map(buffer, config.get('keymaps', name), name:gsub('_', ' '), function()
      action(buffer)
    end)
  end
end

---@param buffer integer
---@param what? string
function M.unbind(buffer, what)
  for _, mapping in ipairs(api.nvim_buf_get_keymap(buffer, 'n')) do
    if vim.startswith(mapping.desc or '', 'Vibing: ' .. (what or '')) then
      api.nvim_buf_del_keymap(buffer, 'n', mapping.lhs or '')
    end
  end
end

---The keys that answer an ask exist only while one waits.
---@param buffer integer
---@param count integer
---@param choose? fun(option: integer) In a buffer that is no chat.
function M.bind_options(buffer, count, choose)
  M.unbind(buffer, 'option')
  for option = 1, count do
    map(buffer, config.get('keymaps', 'answer_prefix') .. option, 'option ' .. option, function()
      if choose then
        return choose(option)
      end
      link.call(
        'choose',
        { buffer = buffer, option = option, askId = ask_id(buffer) },
        after_answering(buffer)
      )
    end)
  end
end

return M
