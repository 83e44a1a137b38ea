export const permissionModes = [
  'default',
  'acceptEdits',
  'sandboxed',
  'plan',
  'auto',
  'dontAsk',
  'bypassPermissions',
] as const
export type PermissionMode = (typeof permissionModes)[number]

/** A call in Claude's tool names and input fields. Other backends translate into these. */
export interface ToolCall {
  tool: string
  input: Record<string, unknown>
  /** The backend vouches that this message goes from one of the chat's own agents to another. */
  staysInChat?: boolean
  /** The CLI cannot keep the files that may not be read out of this search. */
  searchesDenied?: boolean
  /** The backend vouches that this command runs in the sandbox that its launch described. */
  inSandbox?: boolean
}

export interface PermissionLists {
  allow: string[]
  ask: string[]
  deny: string[]
}

/** What a chat's frontmatter says. */
export interface ChatPermissions extends PermissionLists {
  mode: PermissionMode
}

/** An entry of the `permissions.rules` setting. `patterns` are Lua patterns. */
export interface PermissionRule {
  tools: string[]
  action: 'allow' | 'deny'
  message?: string
  paths?: string[]
  commands?: string[]
  patterns?: string[]
  domains?: string[]
}

/** A remembered answer. Unless it is a prefix, it covers the call that was shown and no other. */
export interface Grant {
  action: 'allow' | 'deny'
  tool: string
  /** The exact command, resolved path or host; for any other tool its whole input, empty if it has none. */
  subject: string
  /** The subject is a command such as `node --test *`, and counts as an entry of the allow list. */
  isPrefix?: boolean
}

export interface Policy {
  chat: ChatPermissions
  /** Lists from the person's own Claude settings files, in Claude's syntax. `/path` starts at `directory`. */
  inherited: (PermissionLists & { source: string; directory: string })[]
  rules: PermissionRule[]
  defaultDenyRules: boolean
  grants: Grant[]
}

/** Where a call runs. All paths are absolute and real. */
/** What agents keep of their own. */
export interface AgentFiles {
  /** Files and folders that can run code or grant permissions, at any depth. */
  config: string[]
  /** From the home folder. */
  logins: string[]
}

export interface CallFolders {
  cwd: string
  /** The project's root and the chat's working directory. */
  roots: string[]
  /** The one of them that the chat may edit unasked: its worktree if it has one, else the project. */
  tree: string
  /** `additionalDirectories` from the person's Claude settings, which count as part of that tree. */
  additional?: string[]
  home: string
  dataFolder: string
  agentFiles: AgentFiles
  /** Folders that may be read though they lie outside the roots, such as loaded plugins. */
  readable: string[]
  /** Folders the CLI keeps its own notes in (plans, saved tool output): writable in every mode. */
  scratch: string[]
  /**
   * Follows symlinks, also for a file that does not exist yet, and takes `..` after the link before it,
   * as the system does. Undefined for a dangling link or a loop.
   */
  realPath(path: string): string | undefined
  /** What a folder holds; undefined if it is no folder. Without this, `wc -l *.ts` and git in a subfolder ask. */
  namesIn?(folder: string): string[] | undefined
  /** Without this, secret and protected files are known only where a call names them. */
  disk?: Disk
}

/** What only the disk can tell about files that a call does not name. */
export interface Disk {
  /** The secret files at any depth; undefined if the folder is too large to look through. */
  secretsBelow(folder: string): string[] | undefined
  /** In any letter case. True if the file cannot be read. */
  holdsAny(file: string, words: string[]): boolean
  /** What a read-only command prints; undefined if it is not installed or takes too long. */
  outputOf(folder: string, command: string[]): string | undefined
  /** The folder that `core.hooksPath` names, and the files that hooks are links to. */
  gitHooks(): string[]
}

export interface Judgement {
  action: 'allow' | 'ask' | 'deny'
  /** One sentence for the person or the model, naming the entry, rule or mode that decided. */
  reason: string
  by: 'grant' | 'list' | 'rule' | 'mode' | 'sandbox' | 'default'
}

/** A held call has not failed: it is made again once the model has read its rules. A refused one broke a check. */
export type RuleStop = 'held' | 'refused'
