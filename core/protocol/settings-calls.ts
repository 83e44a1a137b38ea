import { z } from 'zod'
import { takes } from './call'
import { Id } from './project-calls'
import type { InProject } from './settings'

export interface SettingField {
  key: string
  about: string
  /** `textOrValue` is a text that may also be `false` or a table. */
  control: 'switch' | 'number' | 'text' | 'textOrValue' | 'choice' | 'lines' | 'pairs' | 'rules'
  choices: { value?: string | number | boolean; name: string }[]
  /** For all projects. */
  value: unknown
  setBy: 'default' | 'app' | 'neovim'
  inProject?: InProject
  /** The values of the projects that have their own. */
  byProject: Record<string, unknown>
}

export interface Pairing {
  id: string
  label: string
  pairedAt: number
  current: boolean
}

export const settingsCalls = {
  'settings.list': takes(z.object({})).returns<SettingField[]>(),
  /** Without a value, the setting goes back to its default. Without a project, it is set for all. */
  'settings.set': takes(
    z.object({ key: z.string(), value: z.unknown().optional(), projectId: Id.optional() }),
  ).returns(),
}

export const pairingCalls = {
  'pairings.list': takes(z.object({})).returns<Pairing[]>(),
  /** A browser that is paired already ends the code of a link, which stays in its history and arguments. */
  'pairings.spend': takes(z.object({ code: z.string().max(100) })).returns(),
  'pairings.revoke': takes(z.object({ id: z.string() })).returns(),
}

export interface SettingsEvents {
  settings: SettingField[]
}
