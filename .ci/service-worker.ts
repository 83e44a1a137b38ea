import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { build, type Plugin } from 'vite'

// Diagrams are rare, and Mermaid is larger than the rest of the app.
const isForOffline = (file: string) =>
  /\.(js|css|html|svg|png|woff2|webmanifest)$/.test(file) && !file.includes('mermaid.tiny-')

/** Builds `sw.js` beside the app, with the list of its files. Workbox's own builder takes 300 packages. */
export function serviceWorker(entry: string): Plugin {
  return {
    name: 'service-worker',
    async writeBundle({ dir = '' }) {
      const digest = (file: string) =>
        createHash('md5')
          .update(readFileSync(join(dir, file)))
          .digest('hex')
      const files = readdirSync(dir, { recursive: true, encoding: 'utf8' })
        .filter(isForOffline)
        .sort()
        // An asset's name changes with its content.
        .map((url) => ({ url, revision: url.startsWith('assets/') ? null : digest(url) }))
      await build({
        configFile: false,
        publicDir: false,
        logLevel: 'warn',
        define: { APP_FILES: JSON.stringify(files) },
        build: {
          outDir: dir,
          emptyOutDir: false,
          rolldownOptions: { input: entry, output: { format: 'iife', entryFileNames: 'sw.js' } },
        },
      })
    },
  }
}
