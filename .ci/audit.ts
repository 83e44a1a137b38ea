import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { headingMark, noticeFile } from './licences'

// Fails on an advisory against a package that the last build bundled. Every package is a development
// dependency, so `npm audit --omit=dev` would look at none, and a plain one at tools that are never shipped.

const Advisory = z.object({ title: z.string(), url: z.string(), severity: z.string() })
const Report = z.object({
  vulnerabilities: z.record(
    z.string(),
    // A name in `via` is a dependency, which has an entry of its own.
    z.object({ nodes: z.array(z.string()), via: z.array(z.union([z.string(), Advisory])) }),
  ),
})

const bundled = new Set(
  ['app', 'bridge']
    .flatMap((part) => readFileSync(`dist/${part}/${noticeFile}`, 'utf8').split('\n'))
    .filter((line) => line.startsWith(headingMark))
    .map((line) => line.split(' ')[1]),
)
const { stdout } = spawnSync('npm', ['audit', '--json', '--include=dev'], { encoding: 'utf8' })
const answer = JSON.parse(stdout) as { vulnerabilities?: unknown; message?: string }

if (answer.vulnerabilities === undefined) {
  console.log(`Not audited, since no audit service answered: ${answer.message}`)
} else {
  const found = Object.entries(Report.parse(answer).vulnerabilities)
    .filter(([, { nodes }]) => nodes.some((folder) => bundled.has(folder)))
    .flatMap(([name, { via }]) =>
      via.flatMap((each) =>
        typeof each === 'string' ? [] : `${name} (${each.severity}): ${each.title} ${each.url}`,
      ),
    )
  console.log(found.join('\n') || `No advisory against the ${bundled.size} bundled packages.`)
  if (found.length > 0) process.exitCode = 1
}
