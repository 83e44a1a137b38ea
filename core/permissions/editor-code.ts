import { doubt, type Part } from './parts'
import { fileParts, joined } from './paths'
import { dataFolderMentions } from './shell/files'
import { shellParts } from './shell/script'
import { literal } from './shell/usage'
import type { CallFolders } from './types'

const maxCodeLength = 10_000
const maxCommands = 50
const startsProcess = /system|exec|exe\b|popen|jobstart|termopen|spawn|subprocess|cmd/i

/** The shell commands in an Ex command or a debugger expression: `:!…`, `:terminal …`, `system("…")`. */
function commandsIn(code: string): string[] {
  const starts = code.matchAll(/(?:!|\bter(?:m|mi|min|mina|minal)? )(?=(.*))/g)
  const tails = Array.from(starts, (found) => found[1] ?? '').slice(0, maxCommands)
  const backticked = code.split('`').filter((_, index) => index % 2 === 1)
  if (!startsProcess.test(code)) return [...tails, ...backticked]
  const strings = Array.from(code.matchAll(/"([^"]*)"|'([^']*)'|\[\[([^[\]]*)\]\]/g), (found) =>
    (found[1] ?? found[2] ?? found[3] ?? '').replace(/^:?!/, ''),
  )
  // Joined, for an argument list such as {'rm', '-rf', '/'}.
  return [...tails, ...backticked, strings.join(' '), ...strings]
}

/**
 * The commands and files that can be recognised in code that is not shell, so that deny and ask entries apply to them.
 * Nothing found here ever allows the code.
 */
export function editorCodeParts(code: string, place: CallFolders): Part[] {
  if (code.length > maxCodeLength) return [doubt('unreadable', 'The code is too long to be checked.')]
  const commands = [...new Set(commandsIn(code))].flatMap((command) => shellParts(command, place))
  const saved = Array.from(
    code.matchAll(/(?:^|[|:])[ %]*(?:w|write|sav|saveas)!? +(?:>> *)?([^\s!|]+)/gm),
    (found) =>
      joined(
        place.cwd,
        (found[1] ?? '').replace(/^~(?=\/)/, () => place.home),
      ),
  )
  const paths = code.split(/[\s'"(),|]+/).filter((word) => word.includes('/'))
  return [
    ...commands,
    ...saved.flatMap((path) => fileParts(path, { access: 'write', via: 'operand' }, place)),
    ...dataFolderMentions(paths.map(literal), [place.cwd], place),
  ].filter((part) => part.kind !== 'doubt')
}
