-- Loaded by `setup()`, so it only lists the commands.

---@class vibing.Command
---@field desc string
---@field run? string The function in `vibing.actions`.
---@field call? string Or the handler in `command-handlers.ts`, which gets the argument.
---@field engine? string Or the chat command, which does too.
---@field default? string Its argument when none is typed.
---@field agent? boolean It asks a model or runs git, so it needs trust and may take long.
---@field nargs? string
---@field complete? 'chat'|'position'|'date'|'file'|string[]
---@field count? integer
---@field range? boolean
---@field bang? boolean

-- stylua: ignore
---@type table<string, vibing.Command>
local commands = {
  Chat = { desc = 'Start a chat, or open a saved one', run = 'chat', nargs = '?', complete = 'chat' },
  Chats = { desc = "Pick one of the project's chats", call = 'chats' },
  Tickets = { desc = 'Pick a ticket, and start it', call = 'tickets' },
  Edit = { desc = 'Have the agent change the range, in place', run = 'edit', nargs = '*', range = true },
  Hunk = { desc = "Go to, keep, revert or comment on the agent's hunk", run = 'hunk', nargs = '+', bang = true, complete = { 'next', 'prev', 'keep', 'revert', 'comment' } },
  Rule = { desc = 'Write a rule in one buffer', run = 'rule', range = true },
  ToggleChat = { desc = 'Show or hide the chat', run = 'toggle' },
  ChatFork = { desc = 'Branch a new chat off this one', engine = 'fork', nargs = '?', complete = 'position' },
  ChatHandoff = { desc = 'Go on in a new chat, from a summary', engine = 'handoff', agent = true, nargs = '?', complete = 'position' },
  SubagentChat = { desc = 'Continue a subagent in its own chat', engine = 'subagent-chat', nargs = '?', complete = 'position' },
  SetFileTitle = { desc = 'Name the chat file after its subject', engine = 'set-title', agent = true },
  Summarize = { desc = 'Insert a summary', engine = 'insert-summary', agent = true, nargs = '?', complete = { '--with-title' } },
  DeleteChats = { desc = 'Delete chat files', engine = 'delete', default = '--pick', nargs = '?', complete = { '--unrenamed' } },
  RecoverChats = { desc = 'Bring back chats whose files went missing', engine = 'recover' },
  ImportHistory = { desc = 'Make chats of past terminal conversations', call = 'importHistory', nargs = '?', complete = { 'all', 'cancel' } },
  Rewind = { desc = 'Go back to before a message', engine = 'rewind' },
  Unrewind = { desc = 'Get back rewound turns', engine = 'unrewind' },
  Undo = { desc = 'Take back the last deletion, revert or rewind', call = 'undoCommand' },
  Context = { desc = 'Add a file or lines to the context', run = 'context', nargs = '?', range = true, complete = 'file' },
  ClearContext = { desc = 'Clear the context', run = 'clear_context' },
  Inbox = { desc = 'Pick a chat that waits for you', call = 'inbox' },
  OrchestrationTree = { desc = 'Draw the tree of chats', engine = 'tree', nargs = '?', complete = 'file' },
  CancelTree = { desc = 'Stop this chat and those below it', engine = 'cancel-tree', nargs = '?', complete = 'file' },
  WorktreeNew = { desc = 'Start a chat in a new worktree', engine = 'worktree-new', agent = true, nargs = '*' },
  WorktreeAttach = { desc = 'Move this chat to a worktree', engine = 'worktree-attach', agent = true, nargs = '*' },
  WorktreeSetup = { desc = "Set this chat's worktree up", engine = 'worktree-setup', agent = true, nargs = '?', complete = { 'log', 'stop' } },
  WorktreeRun = { desc = "Run this chat's worktree", engine = 'worktree-run', agent = true, nargs = '?', complete = { 'log', 'stop' } },
  WorktreeDiff = { desc = "Review this chat's branch", engine = 'worktree-diff', agent = true },
  WorktreeNext = { desc = "Pick the next step for this chat's branch", engine = 'worktree-next', agent = true },
  WorktreeMerge = { desc = "Merge this chat's worktree", engine = 'worktree-merge', agent = true, nargs = '*' },
  WorktreeDiscard = { desc = "Discard this chat's worktree", engine = 'worktree-discard', agent = true },
  WorktreeRestore = { desc = 'Bring a discarded worktree back', engine = 'worktree-restore', agent = true },
  PullRequest = { desc = 'Commit, push and open a pull request', run = 'pull_request', nargs = '*', bang = true },
  Schedule = { desc = 'Send the message later', engine = 'schedule', nargs = '*', complete = { '30m', '1h', '2h' } },
  Compact = { desc = 'Compact the conversation', engine = 'compact', agent = true, nargs = '*' },
  PendingResumes = { desc = 'List the chats that wait to send', engine = 'pending' },
  CancelResume = { desc = 'Cancel a pending send', engine = 'cancel-resume', nargs = '?', complete = { 'all' } },
  ReloadCommands = { desc = 'Reload custom commands and plugins', engine = 'reload-commands' },
  CreatePlugin = { desc = 'Create a project plugin', run = 'create_plugin', engine = 'create-plugin', nargs = '?' },
  DailySummary = { desc = "Summarise a day's chats", engine = 'daily-summary', agent = true, nargs = '?', complete = 'date' },
  DailySummaryAll = { desc = 'The same for all projects', engine = 'daily-summary-all', agent = true, nargs = '?', complete = 'date' },
  ChatJumpNextUser = { desc = 'Go to the next User section', run = 'jump_next', count = 1 },
  ChatJumpPrevUser = { desc = 'Go to the previous User section', run = 'jump_previous', count = 1 },
  SlashCommands = { desc = 'Pick a slash command', run = 'slash_commands' },
  Cancel = { desc = 'Stop the reply', run = 'cancel' },
  CopyUnsentUserHeader = { desc = 'Copy the unsent header', run = 'copy_unsent_header' },
  ClearAnnotations = { desc = "Remove the agent's review notes", run = 'clear_annotations' },
  DebugAnalyze = { desc = 'Ask what went wrong in the debug session', run = 'debug_analyze' },
  DebugHelp = { desc = 'Ask what to check next in the debug session', run = 'debug_help' },
  Specs = { desc = 'Pick one of this file\'s rules and specs', run = 'specs' },
  Node = { desc = 'Make the selected text a node, in the app', run = 'node', range = true },
  Search = { desc = 'Search specs, tickets and chats', call = 'search', nargs = '*' },
  Open = { desc = 'Open this chat in the app', run = 'open_app' },
}

for name, command in pairs(commands) do
  local complete = command.complete
  vim.api.nvim_create_user_command('Vibing' .. name, function(given)
    require('vibing.actions').run(command, given)
  end, {
    desc = command.desc,
    nargs = command.nargs,
    count = command.count,
    range = command.range,
    bang = command.bang,
    bar = command.nargs ~= '*',
    complete = complete == 'file' and 'file' or complete and function(typed)
      return require('vibing.actions').complete(complete, typed)
    end,
  })
end

for _, action in
  ipairs(commands.Hunk.complete --[[@as string[] ]])
do
  vim.keymap.set('n', ('<Plug>(vibing-hunk-%s)'):format(action), ('<Cmd>VibingHunk %s<CR>'):format(action))
end
