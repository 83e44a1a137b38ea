import { z } from 'zod'
import { readJson } from '../../map/importers/data-files'
import type { SourceTree } from '../../map/importers/source-tree'
import { placeIn, type Draft } from './draft'
import type { Stack } from './stacks'

/** A package script, or a target of make or just. */
export interface ProjectScript extends Pick<Draft, 'source' | 'line' | 'quote'> {
  name: string
  command: string
  /** What it runs, with what the tasks that it calls run. */
  body: string
  stack?: Stack
}

const Package = z.object({
  scripts: z.record(z.string(), z.unknown()).optional(),
  packageManager: z.string().optional(),
})
const lockFiles = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' }

/** Those at the project's root. */
export function tasksOf(tree: SourceTree): ProjectScript[] {
  const read = (name: string, tasks: (path: string) => ProjectScript[]) =>
    withCalled(tree.attempt(tree.fileIn('', name), tasks) ?? [])
  return [
    ...read('package.json', (path) => scripts(path, tree)),
    ...read('justfile', (path) => targets(path, tree.text(path), 'just')),
    ...read('makefile', (path) => targets(path, tree.text(path), 'make')),
  ]
}

function scripts(source: string, tree: SourceTree): ProjectScript[] {
  const text = tree.text(source)
  const { scripts: all = {}, packageManager } = readJson(text, Package)
  const [, locked = 'npm'] = Object.entries(lockFiles).find(([file]) => tree.hasFile(file)) ?? []
  const runner = /^(npm|pnpm|yarn|bun)@/.exec(packageManager ?? '')?.[1] ?? locked
  return Object.entries(all).map(([name, body]) => ({
    name,
    command: runner === 'npm' && name === 'test' ? 'npm test' : `${runner} run ${name}`,
    body: String(body),
    stack: 'javascript',
    source,
    ...placeIn(text, `"${name}": ${JSON.stringify(body)}`),
  }))
}

/** A recipe of `just` that needs an argument is left out. */
function targets(source: string, text: string, program: string): ProjectScript[] {
  const target = /^@?([\w-]+)(?: \*\w+| \w+=\S+)* ?:(?!=)(.*(?:\n[ \t].*)*)/gm
  return [...text.matchAll(target)].map(([whole, name = '', body = '']) => ({
    name,
    command: `${program} ${name}`,
    body: body.replace(/##.*|^\s*(#|@?echo ).*/gm, ''),
    source,
    ...placeIn(text, new RegExp(`^${whole.slice(0, whole.indexOf(name))}${name}[ :]`)),
  }))
}

function withCalled(tasks: ProjectScript[]): ProjectScript[] {
  const bodies = new Map(tasks.map(({ name, body }) => [name, body]))
  return tasks.map((task) => {
    const called = new Set([task.name])
    for (const name of called) {
      const body = bodies.get(name)!
      // A target names those that it needs on its first line.
      const needed = task.stack ? [] : body.split('\n')[0]!.split(/\s+/)
      const run = [...body.matchAll(/(?:\b(?:run|pnpm|yarn|make|just)|\(MAKE\)) ([\w:-]+)/g)].map(
        (each) => each[1]!,
      )
      for (const other of [...needed, ...run]) if (bodies.has(other)) called.add(other)
    }
    return { ...task, body: [...called].map((name) => bodies.get(name)).join('\n') }
  })
}
