-- Tells what an agent's editor tool does from what the person does.
local M = {}

local tools_running = 0
local has_left_code, is_typed = false, false

---While an editor tool runs, all that happens is the agent's doing.
function M.is_agents()
  return tools_running > 0
end

---Code that a tool left behind may run at any moment, so from then on only a key is surely the person's.
function M.may_be_agents()
  return has_left_code and not is_typed
end

local function watch_keys()
  has_left_code = true
  vim.on_key(function(_, typed)
    if typed and typed ~= '' and not is_typed then
      is_typed = true
      vim.schedule(function()
        is_typed = false
      end)
    end
  end, vim.api.nvim_create_namespace('vibing_agency'))
end

---A timer can fire while keys that a tool fed still wait, if other events were queued behind the tool.
local function end_tool_once_keys_are_read()
  vim.defer_fn(function()
    if vim.fn.state('m') ~= '' then
      return end_tool_once_keys_are_read()
    end
    tools_running = tools_running - 1
  end, 1)
end

---@param work fun(): any
---@return any
function M.as_agent(work)
  tools_running = tools_running + 1
  local ok, result = pcall(work)
  end_tool_once_keys_are_read()
  assert(ok, result)
  return result
end

local function count_what_runs_later()
  return { #vim.fn.timer_info(), #vim.api.nvim_get_autocmds({}), #vim.api.nvim_list_chans() }
end

---Runs an agent's Ex command, and notes whether it left a timer, an autocommand or a job.
---@param command string
---@return string output
function M.execute(command)
  return M.as_agent(function()
    local before, makers = count_what_runs_later(), {}
    -- libuv's timers, processes and watchers cannot be listed.
    for name, make in pairs(vim.uv) do
      if name == 'spawn' or vim.startswith(name, 'new_') then
        makers[name] = make
        rawset(vim.uv, name, function(...)
          watch_keys()
          return make(...)
        end)
      end
    end
    local ok, result = pcall(vim.api.nvim_exec2, command, { output = true })
    for name, make in pairs(makers) do
      rawset(vim.uv, name, make)
    end
    for at, count in ipairs(count_what_runs_later()) do
      if count > before[at] then
        watch_keys()
      end
    end
    assert(ok, result)
    return result.output
  end)
end

return M
