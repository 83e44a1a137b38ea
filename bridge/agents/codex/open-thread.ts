import { statSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as after } from 'node:timers/promises'
import { z } from 'zod'
import { messageOf } from '#core/text/message-of'
import type { ToolServer } from '../../mcp/tool'
import type { Launch, Resume, SettingsReader } from '../backend'
import type { AppServer } from './app-server'
import { isHeldByAnother } from './failures'
import { hookTrust } from './hook'
import { mcpServersFor } from './mcp-servers'
import { Model, Opened, Profiles, Skills, type Configuration } from './messages'
import { allPages } from './paged'
import { loadProfile, ProfileFile, profileFileOf, profileName, type Profile } from './profile'

const Options = z.object({
  userServers: z.boolean(),
  wantsSandbox: z.boolean(),
  compactAt: z.number().optional(),
  profileFile: ProfileFile.optional(),
})

export function launchOptions(settings: SettingsReader, projectRoot: string): z.infer<typeof Options> {
  const compacts = settings.get('agent.token_usage.auto_compact.enabled')
  return {
    userServers: settings.get('agent.mcp.user_servers'),
    wantsSandbox: settings.get('permissions.codex_sandbox'),
    compactAt: (compacts && settings.get('agent.token_usage.auto_compact.at')) || undefined,
    profileFile: profileFileOf(settings, projectRoot),
  }
}

const lastBridgeGoneAfterSec = 6

export const noSandbox = ':danger-full-access'

const features = {
  // What is typed into a terminal is seen by neither the hook nor an approval.
  unified_exec_tty: false,
  default_mode_request_user_input: true,
  // A subagent that finishes after its turn begins a new one.
  wake_on_agent_messages: true,
}

export interface Thread {
  id: string
  /** The `AGENTS.md` files that the model gets in full. */
  instructionFiles: string[]
  defaultModel: string
  person: Configuration
  profile: Profile
  wantsSandbox: boolean
  /** False where managed settings insist on a sandbox. */
  mayLeaveSandbox: boolean
  models: z.infer<typeof Model>[]
  skills: z.infer<typeof Skills>['data'][number]['skills']
}

interface Ours {
  servers: ToolServer[]
  until: AbortSignal
  report(problem: string): void
  /** Throws unless the person agrees to it. */
  confirm(wideProfile: ProfileFile): Promise<void>
}

/** Starts, resumes or forks the conversation's thread in a new process. */
export async function openThread(
  server: AppServer,
  launch: Launch,
  resume: Resume | undefined,
  ours: Ours,
): Promise<Thread> {
  const { cwd } = launch
  const { userServers, wantsSandbox, compactAt, profileFile } = Options.parse(launch.options)
  const [person, profile] = await Promise.all([server.initialize(), loadProfile(profileFile, launch)])
  if (profile.widenedBy) await ours.confirm(profile.widenedBy)
  // A command that kills every `node` process also kills our relays, and Codex would then refuse all tools. Reloading
  // starts them again.
  const lost = () => void server.request('config/mcpServer/reload', {}).catch(() => {})
  const [trust, mcpServers] = await Promise.all([
    hookTrust(server, cwd),
    mcpServersFor(launch, person, { ...ours, own: ours.servers, userServers, lost }),
    server.request('skills/extraRoots/set', {
      extraRoots: launch.plugins.map((root) => join(root, 'skills')),
    }),
  ])
  const params = {
    cwd,
    // Opened with a sandbox that can write, Codex would mark the project as trusted in the person's config.toml.
    sandbox: 'read-only',
    approvalPolicy: 'untrusted',
    approvalsReviewer: 'user',
    config: {
      'hooks.state': trust,
      'tools.update_plan.enabled': true,
      suppress_unstable_features_warning: true,
      mcp_servers: mcpServers,
      model_auto_compact_token_limit: compactAt,
      web_search: launch.allowedUnseen.includes('WebSearch') ? undefined : 'disabled',
      default_permissions: profileName,
      permissions: profile.config.permissions,
      ...Object.fromEntries(
        Object.entries({
          ...features,
          // A plugin's skill says when to use it only in its description. Ours say so by name.
          ...(launch.plugins.some((root) => root !== launch.ownPlugin)
            ? { omit_skill_descriptions: false }
            : {}),
          ...(userServers ? {} : { apps: false, plugins: false }),
          ...profile.config.features,
        }).map(([name, value]) => [`features.${name}`, value]),
      ),
    },
  }
  const earlier = { threadId: resume?.sessionId, excludeTurns: true }
  const [opened, profiles, models, skills] = await Promise.all([
    !resume
      ? server.request('thread/start', params)
      : resume.fork
        ? server.request('thread/fork', { ...params, ...earlier, lastTurnId: resume.fork.at })
        : resumeThread(server, { ...params, ...earlier }),
    server.request('permissionProfile/list', {}),
    allPages(server, 'model/list', {}, Model).catch(() => []),
    server.request('skills/list', { cwds: [cwd] }).catch(() => ({ data: [] })),
  ])
  const { thread, model, instructionSources } = Opened.parse(opened)
  const found = Skills.parse(skills).data
  for (const { path, message } of found.flatMap(({ errors }) => errors)) {
    if (launch.plugins.some((root) => path.startsWith(root)))
      ours.report(
        `Codex did not load the skill ${path}: ${message}. It needs frontmatter with a description, in UTF-8 with no BOM.`,
      )
  }
  return {
    id: thread.id,
    instructionFiles: wholeAmong(instructionSources, person.project_doc_max_bytes),
    // A resumed thread names the model that it last used.
    defaultModel: person.model ?? (resume && models.find(({ isDefault }) => isDefault)?.model) ?? model,
    person,
    profile,
    wantsSandbox,
    mayLeaveSandbox: Profiles.parse(profiles).data.some(({ id, allowed }) => id === noSandbox && allowed),
    models,
    skills: found.flatMap((each) => each.skills.filter(({ enabled }) => enabled)),
  }
}

/** The Codex of a killed bridge may hold the thread for a few seconds more, until it is ended by force. */
async function resumeThread(server: AppServer, params: object): Promise<unknown> {
  for (; ; await after(200)) {
    try {
      return await server.request('thread/resume', params)
    } catch (error) {
      if (!isHeldByAnother(messageOf(error)) || process.uptime() > lastBridgeGoneAfterSec) throw error
    }
  }
}

function wholeAmong(paths: string[], mostBytes: number): string[] {
  let bytes = 0
  return paths.filter((path) => (bytes += statSync(path, { throwIfNoEntry: false })?.size ?? 0) <= mostBytes)
}
