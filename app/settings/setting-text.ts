import type { SettingField } from '#core/protocol/settings-calls'

type Control = SettingField['control']

export const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)

export function toText(control: Control, value: unknown): string {
  if (value === undefined || typeof value === 'string') return value ?? ''
  if (control === 'lines') return (value as string[]).join('\n')
  if (control !== 'pairs') return JSON.stringify(value)
  return Object.entries(value as Record<string, string>)
    .map(([name, text]) => `${name}=${text}`)
    .join('\n')
}

/** Undefined puts the setting back to its default. */
export function fromText(control: Control, typed: string): unknown {
  const text = typed.trim()
  if (control === 'lines') return linesOf(text)
  if (control === 'pairs') return Object.fromEntries(linesOf(text).map(pairIn))
  if (text === '') return undefined
  if (control === 'number') return numberIn(text)
  if (control === 'text' || !/^(false$|\{)/.test(text)) return text
  try {
    return JSON.parse(text)
  } catch {
    throw new Error('Write a table as JSON, such as {"chat": "de"}.')
  }
}

function numberIn(text: string): number {
  // Thousands may be set apart, as in 150,000.
  if (/^(\d+|\d{1,3}([, _]\d{3})+)$/.test(text)) return Number(text.replace(/\D/g, ''))
  throw new Error(`"${text}" is not a whole number. Write digits only, such as 20.`)
}

function pairIn(line: string): [string, string] {
  const at = line.indexOf('=')
  if (at < 1) throw new Error(`"${line}" needs the form NAME=value.`)
  return [line.slice(0, at).trim(), line.slice(at + 1).trim()]
}
