import { z } from 'zod'
import { readJson, readToml, readYaml } from '../data-files'
import type { Format } from '../format'
import { offerTech } from '../offer'
import { fileNameOf } from '../paths'
import { techOfPackages } from '../technologies'

const Table = z.record(z.string(), z.unknown())
const Compose = z.object({
  services: z.record(z.string(), z.object({ image: z.string().nullish() }).nullish()).nullish(),
})

const captured = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]!)
const requirementNames = (text: string) => captured(text, /^[ \t]*(\w[\w.-]*)/gm)
const withoutXmlComments = (xml: string) => xml.replace(/<!--.*?(-->|$)/gs, '')

/** The names in every table or list of dependencies, however the tool nests them. */
function dependencies(value: unknown, inside = false): string[] {
  if (Array.isArray(value))
    return inside ? requirementNames(value.filter((entry) => typeof entry === 'string').join('\n')) : []
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, child]: [string, unknown]) => [
    ...(inside ? [key] : []),
    ...dependencies(child, inside || /dependenc(ies|y-groups)$/i.test(key)),
  ])
}

/** A file name, what the file itself reveals, and the packages that it lists. */
const kinds: [RegExp, string[], (text: string) => string[]][] = [
  [/^package\.json$/i, ['Node.js'], (text) => dependencies(readJson(text, Table))],
  [/^pyproject\.toml$/i, ['Python'], (text) => dependencies(readToml(text, Table))],
  [/^requirements([-_.]\w+)?\.txt$/i, ['Python'], requirementNames],
  [/^Cargo\.toml$/i, ['Rust'], (text) => dependencies(readToml(text, Table))],
  [/^go\.mod$/i, ['Go'], (text) => captured(text, /^(?:require)?[ \t]*(\S+?)(?:\/v\d+)? v\S+[ \t]*$/gm)],
  [/^Gemfile$/i, ['Ruby'], (text) => captured(text, /^[ \t]*gem[ (]+["']([\w-]+)/gm)],
  [
    /^pom\.xml$/i,
    ['Java'],
    (text) => captured(withoutXmlComments(text), /<(?:artifact|group)Id>\s*([\w.-]+)/g),
  ],
  [
    /\.csproj$/i,
    ['C#', '.NET'],
    (text) => captured(withoutXmlComments(text), /\b(?:Include|Sdk)=["']([\w.]+)/g),
  ],
  [
    /^(docker-)?compose([-.][\w-]+)?\.ya?ml$/i,
    ['Docker'],
    (text) =>
      Object.values(readYaml(text, Compose.nullish())?.services ?? {}).map(
        (service) => fileNameOf(service?.image ?? '').split(/[:@]/)[0]!,
      ),
  ],
]

const anyKind = new RegExp(kinds.map(([name]) => name.source).join('|'), 'i')

/** Examples, and the projects that tests run on, show what a project works with and not what it is made of. */
const ofOthers = /(^|\/)(examples?|samples?|templates?|docs?|\.[^/]+|(tests?|e2e|bench\w*)\/[^/]+)\//i

export const manifests: Format = {
  owns: (path) => anyKind.test(fileNameOf(path)) && !ofOthers.test(path),
  read(path, tree) {
    const [, implied, packagesIn] = kinds.find(([name]) => name.test(fileNameOf(path)))!
    const text = tree.text(path)
    return text.trim() === '' ? [] : offerTech(path, [...implied, ...techOfPackages(packagesIn(text))])
  },
}
