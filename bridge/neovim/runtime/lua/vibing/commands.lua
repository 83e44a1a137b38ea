-- Loaded by `setup()`, so it only lists the commands.

---@class vibing.Command
---@field desc string
---@field run? string The function in `vibing.actions`.
---@field call? string Or the handler in `command-handlers.ts`, which gets the argument.
---@field command? string Or the chat command, which does too.
---@field default? string Its argument when none is typed.
---@field trust? boolean It asks a model or runs git, so it needs trust and may take long.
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
  ChatFork = { desc = 'Branch a new chat off this one', command = 'fork', nargs = '?', complete = 'position' },
  ChatHandoff = { desc = 'Go on in a new chat, from a summary', command = 'handoff', trust = true, nargs = '?', complete = 'position' },
  SubagentChat = { desc = 'Continue a subagent in its own chat', command = 'subagent-chat', nargs = '?', complete = 'position' },
  SetFileTitle = { desc = 'Name the chat file after its subject', command = 'set-title', trust = true },
  Summarize = { desc = 'Insert a summary', command = 'insert-summary', trust = true, nargs = '?', complete = { '--with-title' } },
  DeleteChats = { desc = 'Delete chat files', command = 'delete', default = '--pick', nargs = '?', complete = { '--unrenamed' } },
  RecoverChats = { desc = 'Bring back chats whose files went missing', command = 'recover' },
  ImportHistory = { desc = 'Make chats of past terminal conversations', call = 'importHistory', nargs = '?', complete = { 'all', 'cancel' } },
  Rewind = { desc = 'Go back to before a message', command = 'rewind' },
  Unrewind = { desc = 'Get back rewound turns', command = 'unrewind' },
  Undo = { desc = 'Take back the last deletion, revert or rewind', call = 'undoCommand' },
  Context = { desc = 'Add a file or lines to the context', run = 'context', nargs = '?', range = true, complete = 'file' },
  ClearContext = { desc = 'Clear the context', run = 'clear_context' },
  Inbox = { desc = 'Pick a chat that waits for you', call = 'inbox' },
  OrchestrationTree = { desc = 'Draw the tree of chats', command = 'tree', nargs = '?', complete = 'file' },
  CancelTree = { desc = 'Stop this chat and those below it', command = 'cancel-tree', nargs = '?', complete = 'file' },
  WorktreeNew = { desc = 'Start a chat in a new worktree', command = 'worktree-new', trust = true, nargs = '*' },
  WorktreeAttach = { desc = 'Move this chat to a worktree', command = 'worktree-attach', trust = true, nargs = '*' },
  WorktreeSetup = { desc = "Set this chat's worktree up", command = 'worktree-setup', trust = true, nargs = '?', complete = { 'log', 'stop' } },
  WorktreeRun = { desc = "Run this chat's worktree", command = 'worktree-run', trust = true, nargs = '?', complete = { 'log', 'stop' } },
  WorktreeDiff = { desc = "Review this chat's branch", command = 'worktree-diff', trust = true },
  WorktreeNext = { desc = "Pick the next step for this chat's branch", command = 'worktree-next', trust = true },
  WorktreeMerge = { desc = "Merge this chat's worktree", command = 'worktree-merge', trust = true, nargs = '*' },
  WorktreeDiscard = { desc = "Discard this chat's worktree", command = 'worktree-discard', trust = true },
  WorktreeRestore = { desc = 'Bring a discarded worktree back', command = 'worktree-restore', trust = true },
  PullRequest = { desc = 'Commit, push and open a pull request', run = 'pull_request', nargs = '*', bang = true },
  Schedule = { desc = 'Send the message later', command = 'schedule', nargs = '*', complete = { '30m', '1h', '2h' } },
  Compact = { desc = 'Compact the conversation', command = 'compact', trust = true, nargs = '*' },
  PendingResumes = { desc = 'List the chats that wait to send', command = 'pending' },
  CancelResume = { desc = 'Cancel a pending send', command = 'cancel-resume', nargs = '?', complete = { 'all' } },
  ReloadCommands = { desc = 'Reload custom commands and plugins', command = 'reload-commands' },
  CreatePlugin = { desc = 'Create a project plugin', run = 'create_plugin', command = 'create-plugin', nargs = '?' },
  DailySummary = { desc = "Summarise a day's chats", command = 'daily-summary', trust = true, nargs = '?', complete = 'date' },
  DailySummaryAll = { desc = 'The same for all projects', command = 'daily-summary-all', trust = true, nargs = '?', complete = 'date' },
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

for name, entry in pairs(commands) do
  local complete = entry.complete
  vim.api.nvim_create_user_command('Vibing' .. name, function(given)
    require('vibing.actions').run(entry, given)
  end, {
    desc = entry.desc,
    nargs = entry.nargs,
    count = entry.count,
    range = entry.range,
    bang = entry.bang,
    bar = entry.nargs ~= '*',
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
