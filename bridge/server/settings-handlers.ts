import { z } from 'zod'
import { modeNames } from '#core/permissions/mode-names'
import { inProjectOf, neovimSettings, definitionOf, type SettingKey } from '#core/protocol/settings'
import type { SettingField, settingsCalls } from '#core/protocol/settings-calls'
import { backends, settingKeys } from '../agents/backends'
import type { Handlers } from '../base/connection'
import type { SettingsStore } from '../settings/settings-store'

export function settingsHandlers(settings: SettingsStore): Handlers<typeof settingsCalls> {
  return {
    'settings.list': () => settingFields(settings),
    'settings.set': ({ key, value, projectId }) => settings.set(key, value, projectId),
  }
}

export function settingFields(settings: SettingsStore): SettingField[] {
  return settingKeys()
    .filter((key) => !(key in neovimSettings))
    .map((key) => {
      const { schema, about } = definitionOf(key)
      const optional = schema instanceof z.ZodOptional
      const given: z.core.$ZodType = optional ? schema.unwrap() : schema
      const choices = choicesFor(key, given)
      return {
        key,
        about,
        control: choices.length > 0 ? 'choice' : controlFor(given),
        choices: choices.length > 0 && optional ? [{ name: 'Unset' }, ...choices] : choices,
        value: settings.get(key),
        setBy: settings.setBy(key),
        inProject: inProjectOf(key),
        byProject: settings.byProject(key),
      }
    })
}

function choicesFor(key: SettingKey, schema: z.core.$ZodType): SettingField['choices'] {
  if (key === 'adapter') return backends.map(({ id, name }) => ({ value: id, name }))
  if (key === 'permissions.mode') return Object.entries(modeNames).map(([value, name]) => ({ value, name }))
  if (key === 'agent.orchestration.delegated_approval')
    return [false, true, 'scoped'].map((value) => ({ value, name: String(value) }))
  return schema instanceof z.ZodEnum ? schema.options.map((value) => ({ value, name: String(value) })) : []
}

function controlFor(schema: z.core.$ZodType): SettingField['control'] {
  if (schema instanceof z.ZodBoolean) return 'switch'
  if (schema instanceof z.ZodNumber) return 'number'
  if (schema instanceof z.ZodRecord) return 'pairs'
  if (schema instanceof z.ZodArray) return schema.element instanceof z.ZodObject ? 'rules' : 'lines'
  return schema instanceof z.ZodUnion ? 'textOrValue' : 'text'
}
