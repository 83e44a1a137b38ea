import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Plugin, Rolldown } from 'vite'

export const noticeFile = 'licences.txt'
/** Heads each package in the notice, followed by its folder as the lock file names it. */
export const headingMark = '==== '

/** Such as `node_modules/a/node_modules/@b/c`. Undefined for a file of our own. */
const packageFolderOf = (path: string) =>
  /(node_modules\/(@[^/]+\/)?[^/]+\/)+/.exec(path.replace(process.cwd(), ''))?.[0].slice(0, -1)

function noticeFor(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), 'utf8').trim()
  const { version, license } = JSON.parse(read('package.json')) as { version: string; license?: string }
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map(read)
  // Lucide's icons come in a package without their licence.
  if (folder.endsWith('/lucide')) texts.push(readFileSync('.ci/lucide-licence.txt', 'utf8').trim())
  if (!license && texts.length === 0) throw new Error(`${folder} is bundled, and names no licence.`)
  return [`${headingMark}${folder} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n')
}

/**
 * Writes the licence of every package that a build bundles. Vite's `build.license` would miss fonts, wasm
 * files, workers' packages and Apache's NOTICE files. A worker's build takes `collect`.
 */
export function licenceNotice(alsoBundled: string[] = []): { collect: Plugin; write: Plugin } {
  const folders = new Set(alsoBundled.map((name) => `node_modules/${name}`))
  function collect(_options: unknown, bundle: Rolldown.OutputBundle): void {
    for (const file of Object.values(bundle)) {
      const sources = file.type === 'chunk' ? file.moduleIds : file.originalFileNames
      for (const folder of sources.flatMap((path) => packageFolderOf(path) ?? [])) folders.add(folder)
    }
  }
  return {
    collect: { name: 'collect-licences', generateBundle: collect },
    write: {
      name: 'write-licences',
      generateBundle(options, bundle) {
        collect(options, bundle)
        const parts = [
          'This build of Vibeward bundles these packages.',
          ...[...folders].sort().map(noticeFor),
        ]
        this.emitFile({ type: 'asset', fileName: noticeFile, source: `${parts.join('\n\n\n')}\n` })
      },
    },
  }
}
