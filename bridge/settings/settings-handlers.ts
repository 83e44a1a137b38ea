import { z } from 'zod'
import { isSettingKey, neovimSettings, settingDefinitions } from '#core/protocol/settings'
import type { SettingField, settingsCalls } from '#core/protocol/settings-calls'
import { backends } from '../agents/backends'
import type { Handlers } from '../base/connection'
import type { SettingsStore } from './settings-store'

export function settingsHandlers(settings: SettingsStore): Handlers<typeof settingsCalls> {
  return {
    'settings.list': () => settingFields(settings),
    'settings.set': ({ key, value }) => settings.set(key, value),
  }
}

export function settingFields(settings: SettingsStore): SettingField[] {
  return Object.keys(settingDefinitions)
    .filter(isSettingKey)
    .filter((key) => !(key in neovimSettings))
    .map((key) => {
      const { schema, about } = settingDefinitions[key]
      const optional = schema instanceof z.ZodOptional
      const given: z.core.$ZodType = optional ? schema.unwrap() : schema
      const choices =
        key === 'adapter'
          ? backends.map(({ id }) => id)
          : given instanceof z.ZodEnum
            ? given.options.map(String)
            : []
      const control = choices.length > 0 ? 'choice' : controlFor(given)
      const value = settings.get(key)
      return { key, about, control, choices, optional, value, setBy: settings.setBy(key) }
    })
}

function controlFor(schema: z.core.$ZodType): SettingField['control'] {
  if (schema instanceof z.ZodBoolean) return 'switch'
  if (schema instanceof z.ZodNumber) return 'number'
  if (schema instanceof z.ZodString || schema instanceof z.ZodUnion) return 'text'
  return schema instanceof z.ZodArray && !(schema.element instanceof z.ZodObject) ? 'lines' : 'json'
}
