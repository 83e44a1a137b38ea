import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { build } from '#core/protocol/version'
import { openDataFolder } from './data-folder'
import { log, orLog } from './log'
import { builtFile, isOwnCopy, originName, packageFile } from './package-file'
import { isInside, namesIn } from './paths'

// The bridge loads its code, its workers and the app as it needs them, and an update or a rebuild deletes those files.
// So it runs from a copy of the build in the data folder, and goes on as the version that it was started as.

const copiesIn = (dataFolder: string) => join(dataFolder, 'run/builds')

/** Hands the command line over to the copy. False if this process has to go on with the code that it has. */
export function continueInOwnCopy(): boolean {
  if (isOwnCopy) return false
  // `build` stays the same when only a dependency changes or the package moves, so the file's identity is added.
  const { ino, ctimeMs } = statSync(builtFile('bridge/cli.js'))
  const copy = join(copiesIn(openDataFolder().path), `${build}-${ino}-${ctimeMs}`)
  if (existsSync(copy) && !isWhole(copy)) rmSync(copy, { recursive: true, force: true })
  if (!existsSync(copy)) makeCopy(copy)
  if (!existsSync(copy)) return false
  const cli = join(copy, 'dist/bridge/cli.js')
  createRequire(cli)(cli)
  return true
}

/** A power cut may leave files that are cut short. */
function isWhole(copy: string): boolean {
  const built = builtFile('.')
  const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size
  const isWholeIn = (folder: string): boolean =>
    readdirSync(built + folder, { withFileTypes: true }).every((entry) => {
      const path = `${folder}/${entry.name}`
      return entry.isDirectory() ? isWholeIn(path) : sizeOf(built + path) === sizeOf(`${copy}/dist${path}`)
    })
  return sizeOf(join(copy, originName)) === Buffer.byteLength(packageFile('.')) && isWholeIn('')
}

function makeCopy(copy: string): void {
  const unfinished = `${copy}.pid${process.pid}`
  try {
    mkdirSync(unfinished, { recursive: true, mode: 0o700 })
    cpSync(builtFile('.'), join(unfinished, 'dist'), { recursive: true, dereference: true })
    writeFileSync(join(unfinished, originName), packageFile('.'))
    renameSync(unfinished, copy)
  } catch (error) {
    if (existsSync(unfinished)) rmSync(unfinished, { recursive: true })
    // Another start may have made it first.
    if (!existsSync(copy)) log('Vibeward could not copy itself, so restart it after an update', error)
  }
}

/**
 * Deletes the copies of other builds, once no other bridge can be running from them. Unfinished copies of this build
 * stay: another start may be writing one.
 */
export function dropOtherCopies(dataFolder: string): void {
  const copies = copiesIn(dataFolder)
  for (const name of namesIn(copies) ?? []) {
    const isOurs = isInside(join(copies, name.replace(/\.pid\d+$/, '')), builtFile('.'))
    if (!isOurs)
      orLog('A copy of an earlier build could not be removed', () =>
        rmSync(join(copies, name), { recursive: true }),
      )
  }
}
