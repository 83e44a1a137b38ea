import { log } from '../base/log'

const reported = new Set<string>()

/** CLIs keep gaining message types. Each is logged once, by name only. */
export function reportUnknown(backend: string, type: string): void {
  const name = `${backend} message "${type.slice(0, 80)}"`
  if (reported.has(name) || reported.size > 200) return
  reported.add(name)
  log(`Ignored a ${name}`)
}
