-- What the `:Vibing` commands do.
local link = require('vibing.link')
local ui = require('vibing.ui')
local window = require('vibing.chat.window')

local M = {}

---@alias vibing.Given vim.api.keyset.create_user_command.command_args

---@param problem string
local function refuse(problem)
  error(problem, 0)
end

---@return integer buffer
local function chat()
  return (assert(window.chat(), 'There is no open chat. Start one with :VibingChat'))
end

---So that a script, or the rest of a mapping, finds the chat whole. A key typed meanwhile ends the wait.
---@param buffer integer
local function wait_for_chat(buffer)
  if not link.is_connected() or vim.api.nvim_buf_get_name(buffer) ~= '' then
    vim.cmd.redraw()
  end
  local is_persons = vim.api.nvim_list_uis()[1] ~= nil and vim.fn.getchar(1) == 0
  link.wait('shown', { buffer = buffer }, nil, nil, function()
    return is_persons and vim.fn.getchar(1) ~= 0
  end)
end

---@param entry vibing.Command
---@param given vibing.Given
function M.run(entry, given)
  local ok, problem = pcall(M[entry.run or entry.call and 'call' or 'bridge_command'], given, entry)
  if not ok then
    ui.notify(require('vibing.wire').message_of(problem), 'WARN')
  end
end

---@param kind string|string[]
---@param typed string
---@return string[]
function M.complete(kind, typed)
  local found = vim.tbl_filter(function(word)
    return vim.startswith(word, typed)
  end, type(kind) == 'table' and kind or kind == 'date' and { os.date('%Y-%m-%d') } or window.positions)
  if kind == 'chat' then
    vim.list_extend(found, vim.fn.getcompletion(typed == '' and '.vibing/chat/' or typed, 'file'))
  end
  return found
end

---@param given vibing.Given
function M.chat(given)
  if given.args == '' or vim.tbl_contains(window.positions, given.args) then
    return wait_for_chat(window.open_new(given.args))
  end
  local path = require('vibing.files').absolute(given.args)
  if vim.fn.filereadable(path) == 0 then
    refuse(('%s is neither a file nor one of: %s.'):format(given.args, table.concat(window.positions, ', ')))
  end
  local buffer = require('vibing.files').load(path)
  -- It may have been read while the bridge could not start.
  require('vibing.chat.detect').adopt_if_chat(buffer)
  if vim.bo[buffer].modified and not vim.b[buffer].vibing_is_chat_buffer then
    refuse(given.args .. ' has unsaved changes. Write it first.')
  elseif not vim.b[buffer].vibing_is_chat_buffer then
    refuse(given.args .. ' is not a chat: its frontmatter lacks "vibing.nvim: true".')
  end
  wait_for_chat(window.open_file(path))
end

local function reveal_chat()
  local position = require('vibing.config').get('chat', 'window', 'position') == 'back' and 'current' or ''
  local buffer = window.chat()
  if buffer then
    return window.show(buffer, position)
  end
  link.wait('lastChat', {}, nil, function(path)
    wait_for_chat(path and window.open_file(path, position) or window.open_new(position))
  end)
end

---@param given vibing.Given
---@param entry vibing.Command
function M.bridge_command(given, entry)
  local params = { buffer = window.chat(), name = entry.command, needsTrust = entry.trust }
  if given.args == '' then
    params.argument = entry.default
  elseif entry.complete ~= 'position' then
    params.argument = entry.complete == 'file' and require('vibing.files').absolute(given.args) or given.args
  elseif vim.tbl_contains(window.positions, given.args) then
    params.position = given.args
  else
    refuse(('%s is not one of: %s.'):format(given.args, table.concat(window.positions, ', ')))
  end
  -- What asks a model takes too long to wait for.
  link.wait('command', params, entry.trust and 50 or nil)
end

---@param given vibing.Given
---@param entry vibing.Command
function M.call(given, entry)
  link.wait(entry.call, { argument = given.args })
end

---@param given vibing.Given
function M.pull_request(given)
  link.wait('pullRequest', { buffer = chat(), title = given.args, skipsEditing = given.bang }, 50)
end

---@param given vibing.Given
---@param entry vibing.Command
function M.create_plugin(given, entry)
  if given.args ~= '' then
    return M.bridge_command(given, entry)
  end
  ui.on_input({ prompt = 'Plugin name: ' }, function(name)
    M.bridge_command(vim.tbl_extend('force', given, { args = name }), entry)
  end)
end

---@param given vibing.Given
function M.edit(given)
  require('vibing.code.edit').run(given)
end

---@param given vibing.Given
---@param entry { complete: string[] }
function M.hunk(given, entry)
  if not vim.tbl_contains(entry.complete, given.fargs[1]) then
    refuse(('%s is not one of: %s.'):format(given.fargs[1], table.concat(entry.complete, ', ')))
  end
  require('vibing.code.hunk').run(given)
end

---@param given vibing.Given
function M.rule(given)
  require('vibing.code.rule').run(given)
end

---@param given vibing.Given
function M.context(given)
  local context = require('vibing.context')
  if given.args == '' then
    return context.add_here(given)
  end
  context.add_path(given.args)
end

function M.clear_context()
  link.wait('clearContext', { buffer = window.chat() })
end

function M.toggle()
  local shown = window.visible()
  if not shown then
    return reveal_chat()
  end
  local before = vim.api.nvim_get_current_win()
  vim.api.nvim_set_current_win(shown)
  window.close()
  if before ~= shown then
    vim.api.nvim_set_current_win(before)
  end
end

local message_header = [[\c^## \(user\(\s\|$\)\|\(request\|report\|notice\) <!--\)]]

---A motion, so it needs no bridge and is over when it returns.
---@param count integer Negative for upward.
local function jump(count)
  if not vim.b.vibing_is_chat_buffer then
    refuse('This is not a chat buffer.')
  end
  local from, found = vim.fn.getcurpos(), nil
  vim.fn.cursor(0, 1)
  for _ = 1, math.abs(count) do
    local line = vim.fn.search(message_header, count > 0 and 'W' or 'bW')
    found = line > 0 and line or found
  end
  vim.fn.setpos('.', from)
  if not found then
    return ui.notify(('There is no %s User section.'):format(count > 0 and 'next' or 'previous'))
  end
  vim.cmd(('normal! %dG0'):format(found))
end

---@param given vibing.Given
function M.jump_next(given)
  jump(math.max(1, given.count))
end

---@param given vibing.Given
function M.jump_previous(given)
  jump(-math.max(1, given.count))
end

function M.slash_commands()
  local buffer = chat()
  link.wait('slashCommands', { buffer = buffer }, nil, function(chosen)
    if chosen then
      window.show(buffer)
      local is_blank = vim.api.nvim_buf_get_lines(buffer, -2, -1, false)[1] == ''
      vim.api.nvim_buf_set_lines(buffer, is_blank and -2 or -1, -1, false, { chosen.insert .. ' ' })
      vim.fn.cursor(vim.fn.line('$'), #chosen.insert + 1)
    end
  end)
end

function M.cancel()
  local buffer = vim.api.nvim_get_current_buf()
  if (require('vibing.code.edit').all[buffer] or {}).is_running then
    return link.wait('cancelEdit', { buffer = buffer }, 50)
  end
  link.wait('cancel', { buffer = chat() }, 50)
end

function M.copy_unsent_header()
  require('vibing.context').copy('## User <!-- unsent -->')
  ui.notify('Copied ## User <!-- unsent -->')
end

function M.clear_annotations()
  require('vibing.tools.marks').clear_annotations()
end

function M.debug_analyze()
  require('vibing.tools.dap').stopped_session()
  require('vibing.debugger').ask('analyze')
end

function M.debug_help()
  require('vibing.tools.dap').stopped_session()
  require('vibing.debugger').ask('help')
end

function M.specs()
  local path = vim.api.nvim_buf_get_name(0)
  link.wait('specs', { path = path ~= '' and path or refuse('This buffer has no file.') })
end

function M.open_app()
  link.wait('appLink', { buffer = window.chat() }, nil, ui.open_in_browser)
end

---Takes the very characters if the range is the last visual selection, and else whole lines.
---@param given vibing.Given
function M.node(given)
  assert(vim.b.vibing_is_chat_buffer, 'Select the text in a chat.')
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local is_selection = given.range == 2 and from[2] == given.line1 and to[2] == given.line2
  local lines = is_selection and vim.fn.getregion(from, to, { type = vim.fn.visualmode() })
    or vim.api.nvim_buf_get_lines(0, given.line1 - 1, given.line2, false)
  local params = { buffer = chat(), row = given.line1 - 1, text = table.concat(lines, '\n') }
  link.wait('nodeLink', params, nil, ui.open_in_browser)
end

return M
