-- The connection to the bridge: calls in both directions, and coming back after a break.
local agency = require('vibing.agency')
local ui = require('vibing.ui')
local wire = require('vibing.wire')

local M = {}

local protocol = 1
local retry_ms, restart_after_tries, slow_after_tries = 250, 8, 40

---@alias vibing.Done fun(problem: string?, result: any)

---@type vibing.Bridge?
local bridge
---@type integer?
local channel
---An RPC channel closes unannounced, so a second, silent connection watches for the end.
---@type uv.uv_pipe_t?
local watcher
local is_starting, is_refused = false, false
---@type { message: table, done: vibing.Done }[]
local queue = {}
---@type table<integer, vibing.Done>
local waiting = {}
local last_id = 0

local function buffers()
  return require('vibing.chat.buffer')
end

---@param problem string?
local function report(problem)
  if problem then
    ui.notify(problem, 'WARN')
  end
end

---@param name string
---@param params table
local function message_for(name, params)
  local trace = vim.g.vibing_debug_stream
  local debug = trace ~= nil and trace ~= false and trace ~= 0
  return {
    name = name,
    params = params,
    cwd = vim.fn.getcwd(),
    byAgent = agency.is_agents(),
    mayBeAgent = agency.may_be_agents(),
    debug = debug,
  }
end

---@param kind 'call'|'reply'
---@param message table
---@return boolean
local function post(kind, message)
  return channel ~= nil and pcall(vim.rpcnotify, channel, kind, wire.encode(message))
end

---@param message table
---@param done vibing.Done
local function request(message, done)
  last_id = last_id + 1
  message.id, waiting[last_id] = last_id, done
  post('call', message)
end

---@param problem string
local function disconnect(problem)
  if not channel then
    return
  end
  pcall(vim.fn.chanclose, channel)
  assert(watcher):close()
  local unanswered = waiting
  channel, watcher, waiting = nil, nil, {}
  buffers().on_disconnect()
  require('vibing.code.edit').on_disconnect()
  require('vibing.statusline').set_attention({})
  for _, done in pairs(unanswered) do
    done(problem)
  end
end

---@type fun(tries: integer)
local retry

---@return boolean
local function connect()
  local socket = assert(bridge).socket
  local ok, opened = pcall(vim.fn.sockconnect, 'pipe', socket, { rpc = true })
  if not ok or opened == 0 then
    return false
  end
  local pipe = assert(vim.uv.new_pipe())
  channel, watcher, is_refused = opened, pipe, false
  local lost = vim.schedule_wrap(function()
    if watcher == pipe then
      disconnect('The bridge stopped before it answered.')
      retry(0)
    end
  end)
  pipe:connect(socket, function(problem)
    if problem then
      return lost()
    end
    pipe:read_start(lost)
    pipe:unref()
  end)
  M.greet()
  buffers().attach_all()
  while queue[1] do
    local call = table.remove(queue, 1)
    request(call.message, call.done)
  end
  return true
end

local function start()
  if channel or is_starting then
    return
  end
  is_starting = true
  require('vibing.launch').start(function(problem, found)
    is_starting = false
    -- The build stays the one that this Lua was loaded with.
    bridge = found and { socket = found.socket, build = (bridge or found).build } or bridge
    if channel or (found and connect()) then
      return
    end
    problem = problem or 'The bridge could not be reached.'
    local failed = queue
    queue = {}
    buffers().on_failed_start()
    for at, call in ipairs(failed) do
      -- Opening a chat makes two calls, and one message is enough.
      if call.done ~= report or at == #failed then
        call.done(problem)
      end
    end
  end)
end

function retry(tries)
  vim.defer_fn(function()
    if channel or is_refused or connect() then
      return
    end
    -- A bridge that was stopped on purpose removes its socket; one that crashed cannot.
    if tries == restart_after_tries and next(buffers().all) and vim.uv.fs_stat(assert(bridge).socket) then
      start()
    end
    retry(tries + 1)
  end, tries > slow_after_tries and 8 * retry_ms or retry_ms)
end

function M.is_connected()
  return channel ~= nil
end

---Joins a bridge that runs, now or later, so that chats in the app reach this Neovim too.
function M.join()
  local config, options = require('vibing.config'), require('vibing').options
  require('vibing.launch').look(config.plain(options), function(_, found)
    if not found or channel or options ~= require('vibing').options then
      return
    end
    config.report_once(found.problems)
    if not bridge and not is_starting then
      bridge = found
      if not connect() then
        retry(slow_after_tries)
      end
    end
  end)
end

function M.greet()
  if not channel then
    return
  end
  local config = require('vibing.config')
  local hello = {
    protocol = protocol,
    build = assert(bridge).build,
    pid = vim.fn.getpid(),
    environment = vim.fn.environ(),
    options = config.plain(require('vibing').options),
  }
  request(message_for('hello', hello), function(problem, welcome)
    if welcome then
      config.accept(welcome)
    elseif channel then
      is_refused = true
      report(problem)
      disconnect(assert(problem))
      buffers().on_failed_start()
    end
  end)
end

---Sends only if connected, and expects no answer but an error.
---@param name string
---@param params table
---@return boolean sent
function M.tell(name, params)
  return post('call', message_for(name, params))
end

---Starts the bridge if need be. Without `done`, a failure is shown.
---@param name string
---@param params table
---@param done? vibing.Done
function M.call(name, params, done)
  if channel then
    return request(message_for(name, params), done or report)
  end
  table.insert(queue, { message = message_for(name, params), done = done or report })
  start()
end

---Calls, and hands a result to `use`. It waits a little, so that a script or mapping sees the effect;
---keys typed meanwhile are kept, and a slow call goes on in the background.
---@param name string
---@param params table
---@param patience_ms? integer
---@param use? fun(result: any)
---@param gives_way? fun(): boolean
function M.wait(name, params, patience_ms, use, gives_way)
  local is_done, prompts = false, ui.prompt_count
  M.call(name, params, function(problem, result)
    is_done = true
    report(problem)
    if use and not problem then
      use(result)
    end
  end)
  -- With no screen there is nobody to keep waiting, and the rest of a mapping or macro needs the effect.
  local is_needed = #vim.api.nvim_list_uis() == 0 or vim.fn.state('m') ~= ''
  vim.wait(patience_ms or (is_needed and 20000 or 1000), function()
    return is_done or ui.prompt_count ~= prompts or (gives_way ~= nil and gives_way())
  end, 5)
end

---@param reply { id: integer?, error: string?, result: any }
function M.settle(reply)
  ---@type vibing.Done?
  local done = report
  if reply.id then
    done, waiting[reply.id] = waiting[reply.id], nil
  end
  if done then
    done(reply.error, reply.result)
  end
end

---Within a function that the bridge called: waits for a callback without blocking the editor.
---@param start_work fun(resume: fun(...))
---@return any ...
function M.await(start_work)
  local thread = coroutine.running()
  start_work(vim.schedule_wrap(function(...)
    coroutine.resume(thread, ...)
  end))
  return coroutine.yield()
end

---Runs what the bridge asks for: `ui.notify` is `require('vibing.ui').notify`.
---@param json string
---@return string? reply nothing if the function waits: its reply is posted later
function M.serve(json)
  local asked, asker = wire.decode(json), channel
  if asked.deadline and os.time() > asked.deadline then
    return
  end
  local module, name = asked.name:match('^(.*)%.(.-)$')
  local run = require('vibing.' .. module)[name]
  if not asked.id then
    run(unpack(asked.args))
    return
  end
  local reply, has_returned = nil, false
  coroutine.wrap(function()
    local ok, result = pcall(run, unpack(asked.args))
    reply = ok and { id = asked.id, result = result } or { id = asked.id, error = wire.message_of(result) }
    if has_returned and channel == asker then
      post('reply', reply)
    end
  end)()
  has_returned = true
  return reply and wire.encode(reply)
end

return M
