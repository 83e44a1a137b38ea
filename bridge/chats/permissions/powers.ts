import { isDeepStrictEqual } from 'node:util'
import { parseVariable, permissionFields, permissionsIn } from '#core/chat/chat-fields'
import type { Frontmatter } from '#core/chat/frontmatter'
import type { ChatPermissions, Grant, PermissionMode } from '#core/permissions/types'
import { commonTo, widenings, within } from '#core/permissions/widening'
import type { SettingsReader } from '../../agents/backend'
import type { Environment } from '../../projects/environments'
import { isInside } from '../../base/paths'
import type { Projects } from '../../projects/projects'
import type { Chat } from '../chat'
import type { Memory } from '../storage/chat-memory'

type Claims = NonNullable<Memory['confirmed']>

export function defaultPermissionsOf(settings: SettingsReader): ChatPermissions {
  return {
    mode: settings.get('permissions.mode'),
    allow: settings.get('permissions.allow'),
    ask: settings.get('permissions.ask'),
    deny: settings.get('permissions.deny'),
  }
}

const without = (list: string[], others: string[]) => list.filter((entry) => !others.includes(entry))
const common = (list: string[], others: string[]) => list.filter((entry) => others.includes(entry))

/**
 * What a chat may do. Its file only makes claims, since an agent, a pull or a clone can write it:
 * a claim beyond what the person last confirmed has no effect until they confirm it.
 */
export class Powers {
  /** Each covers one call, in the turn that retries it. */
  onceGrants: Grant[] = []

  constructor(
    private readonly chat: Chat,
    private readonly projects: Projects,
    private readonly settings: SettingsReader,
  ) {}

  get permissions(): ChatPermissions {
    return within(this.#claimedPermissions(this.chat.file.frontmatter), this.#confirmed.permissions)
  }

  get environment(): Environment {
    const entries = common(this.chat.file.frontmatter.list('env') ?? [], this.#confirmed.env)
    return Object.fromEntries(entries.map(parseVariable).filter((variable) => variable !== undefined))
  }

  get delegatedScope(): string[] {
    return common(this.chat.file.frontmatter.list('delegated_scope') ?? [], this.#confirmed.delegatedScope)
  }

  /** As phrases such as "allows Bash". */
  get unconfirmed(): string[] {
    const [claims, confirmed] = [this.#claims(this.chat.file.frontmatter), this.#confirmed]
    return [
      ...widenings(claims.permissions, confirmed.permissions),
      ...without(claims.env, confirmed.env).map((entry) => `sets ${entry}`),
      ...without(claims.delegatedScope, confirmed.delegatedScope).map(
        (entry) => `lets another chat approve ${entry}`,
      ),
      ...(this.#isFolderUnconfirmed(claims) ? [`runs outside the project, in ${claims.outsideFolder}`] : []),
    ]
  }

  get mayRunInFolder(): boolean {
    return !this.#isFolderUnconfirmed(this.#claims(this.chat.file.frontmatter))
  }

  /** Running in another folder than the chat names would be no safer than not running. */
  refuseUnconfirmedFolder(): void {
    if (this.mayRunInFolder) return
    throw new Error(
      `This chat's working_dir, ${this.chat.cwd}, lies outside the project. Confirm it or change it first.`,
    )
  }

  confirmAll(): void {
    this.#confirm(this.#claims(this.chat.file.frontmatter))
  }

  /** Takes the unconfirmed claims out of the file. */
  rejectAll(): void {
    const { frontmatter } = this.chat.file
    const kept = (key: string, confirmed: string[]) => {
      const entries = common(frontmatter.list(key) ?? [], confirmed)
      return entries.length > 0 ? entries : undefined
    }
    this.chat.setFields({
      ...this.fieldsFor(this.permissions),
      env: kept('env', this.#confirmed.env),
      delegated_scope: kept('delegated_scope', this.#confirmed.delegatedScope),
      ...(this.#isFolderUnconfirmed(this.#claims(frontmatter)) ? { working_dir: '.' } : {}),
    })
  }

  /** The person's own choice, which counts at once. */
  set(permissions: ChatPermissions): void {
    this.#confirm({ ...this.#confirmed, permissions })
    this.chat.setFields({ ...this.fieldsFor(permissions), permissions_mode: undefined }, 'person')
  }

  /** Also the mode that an approved plan would return to. */
  narrowTo(limit: ChatPermissions): void {
    const { mode } = commonTo({ ...limit, mode: this.#modeOutsidePlan }, limit)
    const narrowed = commonTo(this.permissions, limit)
    if (!isDeepStrictEqual(narrowed, this.permissions)) this.set(narrowed)
    this.chat.memory.note(mode === 'plan' ? { plansUnasked: false } : { modeBeforePlan: mode })
  }

  /** An agent that stops to plan takes nothing away from the workers that it has running. */
  get forWorkers(): ChatPermissions {
    const { permissions } = this
    const isOwnPlan = permissions.mode === 'plan' && this.chat.memory.data.plansUnasked
    return isOwnPlan ? { ...permissions, mode: this.#modeOutsidePlan } : permissions
  }

  /** The agent has chosen to plan. */
  enterPlanMode(): void {
    if (this.permissions.mode === 'plan') return
    this.set({ ...this.permissions, mode: 'plan' })
    this.chat.memory.note({ plansUnasked: true })
  }

  /** A plan was approved, which by itself grants no more than the chat had before. */
  leavePlanMode(): void {
    if (this.permissions.mode === 'plan') this.set({ ...this.permissions, mode: this.#modeOutsidePlan })
  }

  get #modeOutsidePlan(): PermissionMode {
    const { modeBeforePlan } = this.chat.memory.data
    const modes = [this.#confirmed.permissions.mode, modeBeforePlan, this.settings.get('permissions.mode')]
    return modes.find((mode) => mode && mode !== 'plan') ?? 'acceptEdits'
  }

  fieldsFor(permissions: ChatPermissions) {
    return permissionFields(permissions, defaultPermissionsOf(this.settings))
  }

  /** For a chat made from another: it may do what that one could, and no more. */
  inheritFrom({ powers }: Chat): void {
    this.#confirm({ ...powers.#confirmed, permissions: powers.permissions, delegatedScope: [] })
    this.chat.memory.note({ modeBeforePlan: powers.#modeOutsidePlan })
  }

  confirmScope(delegatedScope: string[]): void {
    this.#confirm({ ...this.#confirmed, delegatedScope })
  }

  /** What the first message is sent under stays the chat's own, whatever the defaults become. */
  get pinned(): Claims {
    return this.#confirmed
  }

  /** Confirms what the person's edit itself changed, and nothing that was already waiting. */
  confirmEdit(frontmatterBefore: Frontmatter): void {
    const { frontmatter } = this.chat.file
    // Mending a broken `---` would seem to add every claim at once.
    if (frontmatterBefore.closingAt === undefined || frontmatter.closingAt === undefined) return
    const [before, after, old] = [this.#claims(frontmatterBefore), this.#claims(frontmatter), this.#confirmed]
    const edited = (pick: (claims: Claims) => string[]) => [
      ...new Set([
        ...without(pick(old), without(pick(before), pick(after))),
        ...without(pick(after), pick(before)),
      ]),
    ]
    const changed = <Value>(pick: (claims: Claims) => Value) =>
      pick(before) === pick(after) ? pick(old) : pick(after)
    this.#confirm({
      permissions: {
        mode: changed(({ permissions }) => permissions.mode),
        allow: edited(({ permissions }) => permissions.allow),
        ask: edited(({ permissions }) => permissions.ask),
        deny: edited(({ permissions }) => permissions.deny),
      },
      env: edited(({ env }) => env),
      delegatedScope: edited(({ delegatedScope }) => delegatedScope),
      outsideFolder: changed(({ outsideFolder }) => outsideFolder),
    })
  }

  get #confirmed(): Claims {
    return (
      this.chat.memory.data.confirmed ?? {
        permissions: defaultPermissionsOf(this.settings),
        env: [],
        delegatedScope: [],
      }
    )
  }

  #confirm(confirmed: Claims): void {
    if (
      isDeepStrictEqual(
        { outsideFolder: undefined, ...this.#confirmed },
        { outsideFolder: undefined, ...confirmed },
      )
    )
      return
    const plansUnasked = confirmed.permissions.mode === 'plan' && this.chat.memory.data.plansUnasked
    this.chat.memory.note({ confirmed, modeBeforePlan: this.#modeOutsidePlan, plansUnasked })
    this.chat.emit('permissions')
    this.chat.changed()
  }

  #isFolderUnconfirmed({ outsideFolder }: Claims): boolean {
    return outsideFolder !== undefined && outsideFolder !== this.#confirmed.outsideFolder
  }

  #claimedPermissions(frontmatter: Frontmatter): ChatPermissions {
    return permissionsIn(frontmatter, defaultPermissionsOf(this.settings))
  }

  #claims(frontmatter: Frontmatter): Claims {
    const folder = this.chat.folderNamed(frontmatter.text('working_dir'))
    return {
      permissions: this.#claimedPermissions(frontmatter),
      env: (frontmatter.list('env') ?? []).filter((entry) => parseVariable(entry)),
      delegatedScope: frontmatter.list('delegated_scope') ?? [],
      outsideFolder: this.#isInProject(folder) ? undefined : folder,
    }
  }

  #isInProject(folder: string): boolean {
    if (isInside(this.chat.project.path, folder)) return true
    try {
      return this.projects.containing(folder)?.id === this.chat.projectId
    } catch {
      return false
    }
  }
}
