local M = {}

---Grows with each prompt, so that a wait for the bridge can give way to it.
M.prompt_count = 0

local groups = {
  VibingNote = 'Comment',
  VibingHint = 'DiagnosticHint',
  VibingWarning = 'DiagnosticWarn',
  VibingAdded = 'DiffAdd',
  VibingRemoved = 'DiffDelete',
  VibingEditing = 'DiffChange',
  VibingHighlight = 'Visual',
  VibingAnnotationInfo = 'DiagnosticVirtualTextInfo',
  VibingAnnotationWarn = 'DiagnosticVirtualTextWarn',
  VibingAnnotationError = 'DiagnosticVirtualTextError',
}
for group, target in pairs(groups) do
  vim.api.nvim_set_hl(0, group, { link = target, default = true })
end

---@param text string
---@param level? 'INFO'|'WARN'
function M.notify(text, level)
  text = require('vibing.launch').with_runnable_commands(text)
  require('vibing.notice').give('[vibing] ' .. text, vim.log.levels[level or 'INFO'])
end

---@param show fun(resume: fun(...))
---@return any ...
local function prompt(show)
  M.prompt_count = M.prompt_count + 1
  return require('vibing.link').await(vim.schedule_wrap(function(resume)
    -- CTRL-C at the built-in prompt raises an error.
    if not pcall(show, resume) then
      resume()
    end
  end))
end

---For snacks.nvim, whose picker takes options through `vim.ui.select`.
local with_preview = {
  layout = { preset = 'default' },
  preview = function(context)
    require('vibing.link').call('preview', { number = context.item.idx }, function(problem, text)
      if not context.picker.closed and context.picker:current().idx == context.item.idx then
        context.preview:reset()
        context.preview:set_lines(vim.split(text or problem, '\n'))
        context.preview:highlight({ ft = 'markdown' })
      end
    end)
  end,
}

---@param title string
---@param labels string[]
---@param has_preview? boolean
---@return integer?
function M.select(title, labels, has_preview)
  local _, number = prompt(function(resume)
    vim.ui.select(
      labels,
      { prompt = title, kind = 'vibing', snacks = has_preview and with_preview or nil },
      resume
    )
  end)
  return number
end

---@param title string
---@param initial string?
---@return string?
function M.input(title, initial)
  return (prompt(function(resume)
    vim.ui.input({ prompt = title, default = initial }, resume)
  end))
end

---Asks for a line without waiting. A blank answer counts as none.
---@param options { prompt: string, completion: string? }
---@param take fun(text: string)
function M.on_input(options, take)
  vim.ui.input(options, function(text)
    if text and vim.trim(text) ~= '' then
      take(text)
    end
  end)
end

---@param buffer integer
---@param text string
function M.fill(buffer, text)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text:gsub('\n$', ''), '\r?\n'))
  vim.bo[buffer].modifiable = false
end

---@param filetype string
---@return integer
function M.scratch(filetype)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].filetype = filetype
  return buffer
end

---A float in the middle of the screen.
---@param width integer
---@param height integer
---@return vim.api.keyset.win_config
function M.centred(width, height)
  width, height = math.min(width, vim.o.columns - 2), math.min(height, vim.o.lines - 4)
  return {
    relative = 'editor',
    width = math.max(1, width),
    height = math.max(1, height),
    col = math.floor((vim.o.columns - width - 2) / 2),
    row = math.floor((vim.o.lines - height - 4) / 2),
    border = require('vibing.config').get('chat', 'window', 'border') or 'rounded',
  }
end

---Read-only Markdown in a float.
---@param markdown string
function M.show(markdown)
  local buffer = M.scratch('markdown')
  M.fill(buffer, markdown)
  local shape = M.centred(math.min(100, vim.o.columns - 6), vim.o.lines)
  shape.style = 'minimal'
  local window = vim.api.nvim_open_win(buffer, true, shape)
  vim.wo[window][0].wrap = true
  vim.wo[window][0].linebreak = true
  vim.api.nvim_win_set_config(window, M.centred(shape.width, vim.api.nvim_win_text_height(window, {}).all))
  for _, key in ipairs({ 'q', '<Esc>' }) do
    vim.keymap.set('n', key, '<Cmd>close<CR>', { buffer = buffer, nowait = true })
  end
  -- Neovim's own would open the file, such as a chat of a tree, in this float.
  local chat = require('vibing.chat.window').chat()
  if chat then
    vim.keymap.set('n', 'gf', function()
      local line, word = vim.api.nvim_get_current_line(), require('vibing.chat.keys').word()
      vim.cmd.close()
      require('vibing.link').wait('openFile', { buffer = chat, line = line, word = word })
    end, { buffer = buffer })
  end
end

---Virtual lines do not wrap by themselves.
---@param text string
---@param width integer
---@return string[]
function M.wrap(text, width)
  local lines = {}
  for _, paragraph in ipairs(vim.split(text, '\n')) do
    local line = ''
    for word in paragraph:gmatch('%s*%S+') do
      if line ~= '' and vim.api.nvim_strwidth(line .. word) > width then
        table.insert(lines, line)
        line, word = '', vim.trim(word)
      end
      line = line .. word
    end
    table.insert(lines, line)
  end
  return lines
end

---@param url string
function M.open_in_browser(url)
  local function failed()
    M.notify('No browser could be opened. Use this link within 10 minutes: ' .. url)
  end
  if vim.fn.has('mac') == 1 then
    -- Every user of a Mac can read the arguments of `open`, and the link pairs whoever uses it first.
    local script = ('open location "%s"\n'):format((url:gsub('["\\]', { ['"'] = '%22', ['\\'] = '%5C' })))
    vim.system({ 'osascript' }, { stdin = script }, function(result)
      if result.code ~= 0 then
        vim.schedule(failed)
      end
    end)
  elseif select(2, vim.ui.open(url)) then
    failed()
  end
end

---@param buffer integer
---@param notes { [1]: string, [2]: string }[] Each a text and its highlight group.
---@return table[]
function M.virtual_lines(buffer, notes)
  local lines = {}
  for _, note in ipairs(notes) do
    for _, text in ipairs(M.wrap(note[1], M.text_width(buffer))) do
      table.insert(lines, { { text, note[2] } })
    end
  end
  return lines
end

---The columns that text has in the narrowest window on a buffer.
---@param buffer integer
---@return integer
function M.text_width(buffer)
  local width = vim.o.columns
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local info = vim.fn.getwininfo(window)[1]
    width = math.min(width, info.width - info.textoff)
  end
  return width
end

return M
