import { isDeepStrictEqual } from 'node:util'
import { parseVariable, permissionFields, permissionsIn, type Fields } from '#core/chat/chat-fields'
import type { Frontmatter } from '#core/chat/frontmatter'
import type { ChatPermissions as Permissions, Grant, PermissionMode } from '#core/permissions/types'
import { commonTo, widenings, within } from '#core/permissions/widening'
import { orUndefined } from '#core/text/or-undefined'
import type { SettingsReader } from '../agents/backend'
import type { Environment } from '../projects/environments'
import { isInside } from '../base/paths'
import type { LinkedProject, Projects } from '../projects/projects'
import type { Author, ChatFile } from './storage/chat-file'
import type { ChatFields, StoredChat } from './storage/stored-chat'
import { entryProblem } from '#core/permissions/patterns'

type Claims = NonNullable<ChatFields['confirmed']>

/** As much of a chat as its permissions depend on. */
interface Owner {
  file: ChatFile
  stored: StoredChat
  project: LinkedProject
  cwd: string
  folderNamed(workingDir?: string): string
  setFields(fields: Fields, author?: Author): void
  emit(event: 'permissions'): unknown
}

export function defaultPermissionsOf(settings: SettingsReader, projectId: string): Permissions {
  return {
    mode: settings.get('permissions.mode', projectId),
    allow: settings.get('permissions.allow', projectId),
    ask: settings.get('permissions.ask', projectId),
    deny: settings.get('permissions.deny', projectId),
  }
}

export function refuseMalformed(entries: string[]): void {
  const [problem] = entries.flatMap((entry) => entryProblem(entry) ?? [])
  if (problem) throw new Error(problem)
}

const without = (list: string[], others: string[]) => list.filter((entry) => !others.includes(entry))
const common = (list: string[], others: string[]) => list.filter((entry) => others.includes(entry))

/**
 * What a chat may do. Its file only makes claims, since an agent, a pull or a clone can write it:
 * a claim beyond what the person last confirmed has no effect until they confirm it.
 */
export class ChatPermissions {
  /** From an "allow once" whose turn was already over. Each allows one call in the next turn. */
  onceGrants: Grant[] = []

  constructor(
    private readonly chat: Owner,
    private readonly projects: Projects,
    private readonly settings: SettingsReader,
  ) {}

  get current(): Permissions {
    return within(this.#claimedPermissions(this.chat.file.frontmatter), this.confirmed.permissions)
  }

  get environment(): Environment {
    const entries = common(this.chat.file.frontmatter.list('env') ?? [], this.confirmed.env)
    return Object.fromEntries(entries.map(parseVariable).filter((variable) => variable !== undefined))
  }

  get delegatedScope(): string[] {
    return common(this.chat.file.frontmatter.list('delegated_scope') ?? [], this.confirmed.delegatedScope)
  }

  /** What the file claims beyond what the person has confirmed, as phrases such as "allows Bash". */
  get unconfirmed(): string[] {
    const [claims, confirmed] = [this.#claims(this.chat.file.frontmatter), this.confirmed]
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

  /** Falling back to the project's folder would run the chat where the person does not expect it. */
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
      ...this.fieldsFor(this.current),
      env: kept('env', this.confirmed.env),
      delegated_scope: kept('delegated_scope', this.confirmed.delegatedScope),
      ...(this.#isFolderUnconfirmed(this.#claims(frontmatter)) ? { working_dir: '.' } : {}),
    })
  }

  /** The person's own choice, which counts at once. */
  set(permissions: Permissions): void {
    this.#confirm({ ...this.confirmed, permissions })
    this.chat.setFields({ ...this.fieldsFor(permissions), permissions_mode: undefined }, 'person')
  }

  /** Takes away all that `limit` does not allow, also from the mode that an approved plan would return to. */
  narrowTo(limit: Permissions): void {
    const { mode } = commonTo({ ...limit, mode: this.modeOutsidePlan }, limit)
    const narrowed = commonTo(this.current, limit)
    if (!isDeepStrictEqual(narrowed, this.current)) this.set(narrowed)
    this.chat.stored.saveOrHold(mode === 'plan' ? { plansUnasked: false } : { modeBeforePlan: mode })
  }

  /** What its workers may do. If the agent entered plan mode by itself, they keep the mode from before. */
  get forWorkers(): Permissions {
    const permissions = this.current
    const isOwnPlan = permissions.mode === 'plan' && this.chat.stored.data.plansUnasked
    return isOwnPlan ? { ...permissions, mode: this.modeOutsidePlan } : permissions
  }

  /** The agent has chosen to plan. */
  enterPlanMode(): void {
    if (this.current.mode === 'plan') return
    this.set({ ...this.current, mode: 'plan' })
    this.chat.stored.saveOrHold({ plansUnasked: true })
  }

  /** A plan was approved, which by itself grants no more than the chat had before. */
  leavePlanMode(): void {
    if (this.current.mode === 'plan') this.set({ ...this.current, mode: this.modeOutsidePlan })
  }

  get #defaults(): Permissions {
    return defaultPermissionsOf(this.settings, this.chat.stored.data.projectId)
  }

  get modeOutsidePlan(): PermissionMode {
    const { modeBeforePlan } = this.chat.stored.data
    const modes = [this.confirmed.permissions.mode, modeBeforePlan, this.#defaults.mode]
    return modes.find((mode) => mode && mode !== 'plan') ?? 'acceptEdits'
  }

  fieldsFor(permissions: Permissions) {
    return permissionFields(permissions, this.#defaults)
  }

  /** For a chat made from another: it may do what that one could, and no more. */
  inheritFrom(source: ChatPermissions): void {
    this.#confirm({ ...source.confirmed, permissions: source.current, delegatedScope: [] })
    this.chat.stored.saveOrHold({ modeBeforePlan: source.modeOutsidePlan })
  }

  confirmScope(delegatedScope: string[]): void {
    this.#confirm({ ...this.confirmed, delegatedScope })
  }

  /** Confirms what the person's edit itself changed, and nothing that was already waiting. */
  confirmEdit(frontmatterBefore: Frontmatter): void {
    const { frontmatter } = this.chat.file
    // If the frontmatter was broken, the edit that mends it would seem to add every claim, and confirm them all.
    if (frontmatterBefore.closingAt === undefined || frontmatter.closingAt === undefined) return
    const [before, after, old] = [this.#claims(frontmatterBefore), this.#claims(frontmatter), this.confirmed]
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

  /** The person's defaults, until the first message or confirmation stores the chat's own. */
  get confirmed(): Claims {
    return (
      this.chat.stored.data.confirmed ?? {
        permissions: this.#defaults,
        env: [],
        delegatedScope: [],
      }
    )
  }

  #confirm(confirmed: Claims): void {
    if (
      isDeepStrictEqual(
        { outsideFolder: undefined, ...this.confirmed },
        { outsideFolder: undefined, ...confirmed },
      )
    )
      return
    const plansUnasked = confirmed.permissions.mode === 'plan' && this.chat.stored.data.plansUnasked
    this.chat.stored.saveOrHold({ confirmed, modeBeforePlan: this.modeOutsidePlan, plansUnasked })
    this.chat.emit('permissions')
  }

  #isFolderUnconfirmed({ outsideFolder }: Claims): boolean {
    return outsideFolder !== undefined && outsideFolder !== this.confirmed.outsideFolder
  }

  #claimedPermissions(frontmatter: Frontmatter): Permissions {
    return permissionsIn(frontmatter, this.#defaults)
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
    const { path, id } = this.chat.project
    return isInside(path, folder) || orUndefined(() => this.projects.containing(folder))?.id === id
  }
}
