import { readFileSync, statSync } from 'node:fs'
import { posix, relative, resolve } from 'node:path'
import { z } from 'zod'
import { limits, refuseOver } from '#core/protocol/limits'
import { messageOf } from '#core/text/message-of'
import { inAnyCase } from '../base/paths'

export const manifestFile = '.claude-plugin/plugin.json'

const Manifest = z.looseObject({
  name: z.string('give the plugin a name').regex(/^\w[\w.-]{0,63}$/, 'use up to 64 letters, digits, - and _'),
})
export type Manifest = z.infer<typeof Manifest>

/** Undefined if there is no such file. */
export function readPluginText(root: string, path: string): string | undefined {
  const file = resolve(root, path)
  const found = statSync(file, { throwIfNoEntry: false })
  const misnamed = found ? undefined : inAnyCase(file).find((other) => other !== file)
  // The CLI would miss a file whose name differs in letter case.
  if (misnamed) throw new Error(`${relative(root, misnamed)} would not be read. Rename it to ${path}.`)
  if (!found?.isFile()) return undefined
  refuseOver(limits.messageBytes, found.size, path)
  return new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, '\n')
}

export function readPluginJson(root: string, path: string): unknown {
  const text = readPluginText(root, path)
  try {
    return text === undefined ? undefined : JSON.parse(text)
  } catch (error) {
    const cause = text?.includes('\0') ? 'save it as UTF-8' : messageOf(error).replace(/\s+/g, ' ')
    throw new Error(`${path} is not valid JSON: ${cause}.`, { cause: error })
  }
}

export function checked<Data>(schema: z.ZodType<Data>, value: unknown, where: string): Data {
  const { data, error } = schema.safeParse(value)
  if (!error) return data
  const { path, message } = error.issues[0]!
  throw new Error(`${where} is wrong${path.length > 0 ? ` at "${path.join('.')}"` : ''}: ${message}.`)
}

export function readManifest(root: string): Manifest {
  const written = readPluginJson(root, manifestFile)
  if (written === undefined) throw new Error(`It has no ${manifestFile}.`)
  return checked(Manifest, written, manifestFile)
}

/** One kind of part: what its usual file holds, then what the manifest holds or points to. */
export function declaredIn(root: string, usualFile: string, inManifest: unknown = []) {
  return [usualFile, inManifest].flat().flatMap((source) => {
    if (typeof source !== 'string') return { where: manifestFile, value: source }
    // A packed MCP server, which only Claude Code can unpack.
    if (/\.(mcpb|dxt)$/.test(source)) return { where: source, value: { [source]: { url: source } } }
    const value = readPluginJson(root, source)
    if (value === undefined && source !== usualFile)
      throw new Error(`${manifestFile} names ${source}, which is not there.`)
    return value === undefined ? [] : { where: source, value }
  })
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : []
}

/** The files and folders that a key of the manifest names, from the plugin's folder. */
export const pathsIn = (value: unknown) =>
  textsIn(value).map((path) => posix.normalize(path).replace(/\/$/, ''))

const Texts = z.record(z.string(), z.string())
const Server = z.union(
  [
    z.looseObject({
      command: z.string(),
      args: z.array(z.string()).optional(),
      env: Texts.optional(),
      cwd: z.string().optional(),
      url: z.undefined().optional(),
    }),
    z.looseObject({ url: z.string(), headers: Texts.optional() }),
  ],
  'a server needs a url, or a command whose args and env are text',
)
export type Server = z.infer<typeof Server>
const Wrapped = z.object({ mcpServers: z.looseObject({}) })

/** In the order in which they are declared: the last of a name wins. */
export function mcpServersIn(root: string, manifest: Manifest): [name: string, server: Server][] {
  return declaredIn(root, '.mcp.json', manifest.mcpServers).flatMap(({ where, value }) =>
    Object.entries(
      checked(z.record(z.string(), Server), Wrapped.safeParse(value).data?.mcpServers ?? value, where),
    ),
  )
}
