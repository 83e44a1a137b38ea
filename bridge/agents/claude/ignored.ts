/** What the CLI publishes and we leave unread. A system message goes by its subtype. */
export const ignoredMessages = [
  // Other messages say as much: a tool's call and result, the next `init`, an error's text.
  'conversation_reset',
  'elicitation_complete',
  'model_refusal_no_fallback',
  'task_progress',
  'task_updated',
  'thinking_tokens',
  'tool_progress',
  'tool_use_summary',
  // Sent only under options that we never set, or by a hosted session.
  'auth_status',
  'control_request_progress',
  'files_persisted',
  'hook_progress',
  'hook_response',
  'hook_started',
  'keep_alive',
  'mirror_error',
  'plugin_install',
  'prompt_suggestion',
  'worker_shutting_down',
  // Nothing that a chat shows.
  'active_goal',
  'commands_changed',
  'memory_recall',
]
