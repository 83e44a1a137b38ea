import { parse as parseToml } from 'smol-toml'
import type { z } from 'zod'
import { yamlValue } from '#core/text/yaml-value'
import { messageOf } from '../../text/message-of'

function reader(language: string, parse: (text: string) => unknown) {
  return <Data>(text: string, shape: z.ZodType<Data>): Data => {
    let data: unknown
    try {
      data = parse(text)
    } catch (error) {
      throw new Error(`It is not valid ${language}: ${messageOf(error).split('\n')[0]!.replace(/:$/, '')}`)
    }
    return checked(data, shape)
  }
}

export function checked<Data>(data: unknown, shape: z.ZodType<Data>, within: string[] = []): Data {
  const result = shape.safeParse(data)
  if (result.success) return result.data
  const { path, message } = result.error.issues[0]!
  throw new Error(
    `It is not laid out as expected, at ${[...within, ...path].join('.') || 'the top'}. ${message}.`,
  )
}

export const readJson = reader('JSON', JSON.parse)
export const readToml = reader('TOML', parseToml)
export const readYaml = reader('YAML', (text) => yamlValue(text, { merge: true }).value)
