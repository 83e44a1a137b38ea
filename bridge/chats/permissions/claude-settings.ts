import { readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { sandboxedCommands } from '#core/permissions/decide'
import type { PermissionLists, Policy } from '#core/permissions/types'
import { messageOf } from '#core/text/message-of'
import { orUndefined } from '#core/text/or-undefined'
import type { SettingsReader } from '../../agents/backend'
import { claudeFolder } from '../../agents/claude-folder'
import { StoredFile } from '../../base/stored-file'
import { Git } from '../../git/git'
import type { Environment } from '../../projects/environments'

const entries = z.array(z.string()).default([])
const Lists = z.object({ allow: entries, ask: entries, deny: entries }).prefault({})
const SettingsFile = z.object({
  permissions: z
    .object({ allow: entries, ask: entries, deny: entries, additionalDirectories: entries })
    .prefault({}),
  sandbox: z.object({ enabled: z.boolean(), autoAllowBashIfSandboxed: z.boolean() }).partial().catch({}),
})

// Other settings that grant something are turned into allow entries, so that they too need confirming if an agent may
// have changed them.
const directoryEntry = (folder: string) => `AdditionalDirectory(${folder})`

/** `sandbox.enabled`. Like `sandboxedCommands`, it is an allow entry where true, and an ask entry where false. */
const sandboxEnabled = 'Sandbox'

/** Each file overrides those before it. */
const sources = ['user', 'project', 'local'] as const

function isSwitchedOn(lists: PermissionLists[], entry: string): boolean {
  const last = lists.findLast(({ allow, ask }) => allow.includes(entry) || ask.includes(entry))
  return last !== undefined && !last.ask.includes(entry)
}

/** As written in the settings. */
export const additionalDirectories = ({ lists }: Inherited) =>
  lists.flatMap(({ allow }) =>
    allow.flatMap((entry) => /^AdditionalDirectory\((.+)\)$/s.exec(entry)?.[1] ?? []),
  )

export const allowsSandboxedCommands = ({ lists }: Inherited) =>
  lists.some(({ allow }) => allow.includes(sandboxedCommands))

const Known = z.object({
  inForce: Lists,
  /** What the file widens beyond that, as phrases such as "allows Bash", and how the person answered each. */
  widenings: z.record(z.string(), z.enum(['doubted', 'accepted', 'refused'])).default({}),
})
type Known = z.infer<typeof Known>

const Stored = z.object({
  files: z.record(z.string(), Known),
  workingSince: z.number().optional(),
  /** When agents last worked, to judge a file that is read for the first time. */
  worked: z.array(z.tuple([z.number(), z.number()])).default([]),
})
const periodsKept = 200

export interface Inherited {
  lists: Policy['inherited']
  /** Widenings that the person has yet to accept or refuse. */
  doubted: { file: string; phrase: string }[]
  problems: string[]
}

/**
 * The allow, ask and deny lists in the person's own Claude settings. They count on every backend,
 * except for what became wider while an agent was working.
 */
export class ClaudeSettings {
  readonly #stored: StoredFile<z.infer<typeof Stored>>

  constructor(
    dataFolder: string,
    private readonly settings: SettingsReader,
  ) {
    this.#stored = new StoredFile(join(dataFolder, 'allowances.json'), 1, Stored, { files: {}, worked: [] })
  }

  async read(root: string, environment: Environment): Promise<Inherited> {
    const user = join(claudeFolder(environment), 'settings.json')
    const files = {
      user,
      project: join(root, '.claude/settings.json'),
      local: join(root, '.claude/settings.local.json'),
    }
    const inherited: Inherited = { lists: [], doubted: [], problems: [] }
    const chosen = this.settings.get('agent.setting_sources')
    for (const source of sources.filter((each) => chosen.includes(each))) {
      const file = files[source]
      const lists = this.#listsIn(file, inherited.problems)
      // A file that comes with the repository may forbid, but not grant.
      const isPersonal =
        source === 'user' ||
        (source === 'local' && !(await this.#cameWithRepository(file, lists.allow, environment)))
      const { inForce, widenings } = this.#follow(file, isPersonal ? lists : { ...lists, allow: [] })
      inherited.lists.push({ source: file, directory: source === 'user' ? dirname(user) : root, ...inForce })
      for (const [phrase, word] of Object.entries(widenings))
        if (word === 'doubted') inherited.doubted.push({ file, phrase })
    }
    if (![sandboxEnabled, sandboxedCommands].every((entry) => isSwitchedOn(inherited.lists, entry)))
      for (const list of inherited.lists)
        list.allow = list.allow.filter((entry) => entry !== sandboxedCommands)
    return inherited
  }

  /** From now until `settle`, a change may be an agent's doing. */
  agentsAreWorking(): void {
    const { data } = this.#stored
    if (data.workingSince !== undefined) return
    // Kept in memory first, so that changes count as an agent's even if the disk is full.
    this.#stored.hold({ ...data, workingSince: Date.now() })
    this.#stored.write(this.#stored.data)
  }

  /** Call when no agent works any more. Widenings made until now need confirming; later ones are the person's. */
  settle(): void {
    const { files, workingSince, worked } = this.#stored.data
    if (workingSince === undefined) return
    for (const file of Object.keys(files)) this.#follow(file, this.#listsIn(file, []))
    this.#stored.write({
      files: this.#stored.data.files,
      worked: [...worked.slice(1 - periodsKept), [workingSince, Date.now()]],
    })
  }

  judge(file: string, phrase: string, accept: boolean): void {
    const { inForce, widenings } = this.#stored.data.files[file] ?? Known.parse({})
    this.#put(file, { inForce, widenings: { ...widenings, [phrase]: accept ? 'accepted' : 'refused' } })
  }

  /** A typing mistake in the file must not lift what it forbade. */
  #listsIn(file: string, problems: string[]): PermissionLists {
    const { ask, deny } = (this.#stored.data.files[file] ?? Known.parse({})).inForce
    return readLists(file, problems) ?? { allow: [], ask, deny }
  }

  #follow(file: string, lists: PermissionLists): Known {
    const { files, workingSince } = this.#stored.data
    const isSuspect = files[file] ? workingSince !== undefined : this.#changedWhileAgentsWorked(file)
    const before = files[file] ?? Known.parse({})
    const widenings: Known['widenings'] = {}
    function isHeldBack(phrase: string): boolean {
      const word = before.widenings[phrase] ?? (isSuspect ? 'doubted' : 'accepted')
      if (word !== 'accepted') widenings[phrase] = word
      return word !== 'accepted'
    }
    const restricting = (list: 'ask' | 'deny', verb: string) => [
      ...lists[list],
      ...before.inForce[list].filter(
        (entry) => !lists[list].includes(entry) && isHeldBack(`no longer ${verb} ${entry}`),
      ),
    ]
    const inForce = {
      allow: lists.allow.filter(
        (entry) => before.inForce.allow.includes(entry) || !isHeldBack(`allows ${entry}`),
      ),
      ask: restricting('ask', 'asks about'),
      deny: restricting('deny', 'denies'),
    }
    const known = { inForce, widenings }
    if (!isDeepStrictEqual(known, files[file])) this.#put(file, known)
    return known
  }

  #changedWhileAgentsWorked(file: string): boolean {
    const { workingSince = Infinity, worked } = this.#stored.data
    // `ctime`, since an agent could set `mtime` back.
    const at = orUndefined(() => statSync(file).ctimeMs)
    return at !== undefined && (at >= workingSince || worked.some(([from, to]) => from <= at && at <= to))
  }

  #put(file: string, known: Known): void {
    this.#stored.write({ ...this.#stored.data, files: { ...this.#stored.data.files, [file]: known } })
  }

  async #cameWithRepository(file: string, allow: string[], environment: Environment): Promise<boolean> {
    const accepted = this.#stored.data.files[file]?.inForce.allow ?? []
    if (allow.every((entry) => accepted.includes(entry))) return false
    const tracked = await new Git(dirname(file), environment).text(['ls-files', '--', file]).catch(() => '')
    return tracked !== ''
  }
}

/** Undefined for a file that is there and cannot be read. */
function readLists(file: string, problems: string[]): PermissionLists | undefined {
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)).trim() || '{}')
    const { permissions, sandbox } = SettingsFile.parse(json)
    const { allow, ask, deny, additionalDirectories: folders } = permissions
    const switched = (to: boolean) => [
      ...(sandbox.enabled === to ? [sandboxEnabled] : []),
      ...(sandbox.autoAllowBashIfSandboxed === to ? [sandboxedCommands] : []),
    ]
    return {
      allow: [...allow, ...folders.map(directoryEntry), ...switched(true)],
      ask: [...ask, ...switched(false)],
      deny,
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR') return { allow: [], ask: [], deny: [] }
    const cause = error instanceof z.ZodError ? 'its permissions are not lists of text' : messageOf(error)
    problems.push(`${file} cannot be read, so only the restrictions that it last held apply: ${cause}`)
    return undefined
  }
}
