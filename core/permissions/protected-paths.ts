import type { FileUse } from './parts'
import { folded, isInside, isInsideAny, segmentsOf, spellingsOf } from './paths'
import type { AgentFiles, CallFolders } from './types'

const grants = 'can run code or grant permissions'

/** Files and folders that can run code or grant more, at any depth. `*` is any part of a name. */
const protectedBy = {
  [grants]:
    '.git .gitconfig .claude .agents .mcp.json .gemini .cursor/hooks* .cursor/mcp.json .cursor/cli.json ' +
    '.vibing/plugins .vibing/codex-permissions.toml .vibing/system-prompt.md',
  'runs when you use git':
    '.husky .huskyrc* husky.config.* .githooks .git-hooks .lefthook* lefthook.* lefthook-local.* ' +
    '.pre-commit-config.* prek.toml hk.pkl .overcommit.yml .simple-git-hooks.* simple-git-hooks.* ' +
    '.lintstagedrc* lint-staged.config.*',
  'is run by your shell':
    '.envrc .envrc.* .direnv .mise* mise.toml mise.*.toml .config/mise* .ripgreprc ' +
    '.bashrc .bash_profile .profile .zshrc .zshenv .zprofile',
  'chooses what your package manager runs':
    '.npmrc .yarnrc .yarnrc.yml .yarn/plugins .yarn/releases .pnpmfile.* bunfig.toml .cargo/config .cargo/config.toml',
  'is run by your editor':
    '.vscode *.code-workspace .devcontainer .devcontainer.json .idea .zed .helix .dir-locals*.el ' +
    '.nvim.lua .nvimrc .exrc .vimrc .lvimrc .lazy.lua .neoconf.json .vim/coc-settings.json',
}

function protectionFor(why: string, names: string[]) {
  const patterns = names.map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*'))
  return { why, names, pattern: new RegExp(`/(${patterns.join('|')})/`) }
}

const compiled = new WeakMap<AgentFiles, ReturnType<typeof protectionFor>[]>()

function protectionsWith(agentFiles: AgentFiles) {
  const protections =
    compiled.get(agentFiles) ??
    Object.entries(protectedBy).map(([why, list]) =>
      protectionFor(why, [...list.split(' '), ...(why === grants ? agentFiles.config : [])]),
    )
  compiled.set(agentFiles, protections)
  return protections
}

/** The worktree that a path lies in, if the project keeps one there. */
export const worktreeOf = (path: string) => /^.*?\/\.(?:vibing|claude)\/worktrees\/[^/]+/.exec(path)?.[0]

/** Only such a relative pattern allows writes beyond the chat's own tree. */
export const namesWorktrees = (pattern: string) => /\.(vibing|claude)\/worktrees/.test(pattern)

/** Whether a path lies in the tree that the chat works in. Other worktrees do not count, though they lie inside it. */
export function isInOwnTree(path: string | undefined, { tree, additional = [] }: CallFolders): boolean {
  if (isInsideAny(additional, path)) return true
  return path !== undefined && isInside(tree, path) && worktreeOf(path.slice(tree.length)) === undefined
}

function protectionByName(pathInRoot: string, agentFiles: AgentFiles): string | undefined {
  const path = `${folded(pathInRoot).replace(/\/\.(claude|vibing)\/worktrees\/[^/]+/g, '')}/`
  // Replacing the folder replaces all that is in it.
  if (path.endsWith('/.vibing/')) return `.vibing ${grants}`
  for (const { why, pattern } of protectionsWith(agentFiles)) {
    const name = pattern.exec(path)?.[1]
    if (name) return `${name} ${why}`
  }
  return undefined
}

/** Whether this entry of a folder is protected as a whole, as `.husky` is, and `config.toml` in `.cargo`. */
export function isProtectedEntry(folderName: string, name: string, agentFiles: AgentFiles): boolean {
  const isProtected = (path: string) => protectionByName(`/${path}`, agentFiles) !== undefined
  if (isProtected(name)) return true
  return folderName.startsWith('.') && isProtected(`${folderName}/${name}`) && !isProtected(folderName)
}

/** Why the file that a write falls in is protected, such as ".husky runs when you use git". */
export function protectionOf(file: FileUse, place: CallFolders): string | undefined {
  if (file.access !== 'write' || isInsideAny(place.scratch, file.real)) return undefined
  for (const path of spellingsOf(file)) {
    // Only names below the outermost root count. So a project under `~/.claude` is not protected as a whole,
    // and moving the working directory into `.git` does not unprotect that.
    const [root = ''] = place.roots.filter((each) => isInside(each, path)).sort()
    const protection = protectionByName(`/${path.slice(root.length)}`, place.agentFiles)
    if (protection) return protection
  }
  if (file.real === undefined) return undefined
  const real = folded(file.real)
  if (place.disk?.gitHooks().some((hook) => isInside(folded(hook), real))) return 'git runs it as a hook'
  return linkedProtection(real, place)
}

/** `.claude` may be a link to an ordinary-looking folder of the project. */
function linkedProtection(foldedPath: string, place: CallFolders): string | undefined {
  for (const root of new Set(place.roots)) {
    const present = place.namesIn?.(root)?.map(folded)
    for (const { why, names } of protectionsWith(place.agentFiles)) {
      for (const name of names) {
        if (present && !present.includes(segmentsOf(name)[0] ?? '')) continue
        const target = place.realPath(`${root}/${name}`)
        if (target !== undefined && target !== `${root}/${name}` && isInside(folded(target), foldedPath))
          return `${name}, which leads there, ${why}`
      }
    }
  }
  return undefined
}

export function inDataFolder(file: FileUse, place: CallFolders): boolean {
  const { dataFolder, scratch, readable } = place
  const data = folded(dataFolder)
  if (!spellingsOf(file).some((path) => isInside(data, folded(path)))) return false
  const handedOut = file.access === 'read' ? [...scratch, ...readable] : scratch
  const opened = handedOut.filter((folder) => folder !== dataFolder && isInside(dataFolder, folder))
  return !isInsideAny(opened, file.real)
}

export const reachesDataFolder = (file: FileUse, place: CallFolders) =>
  file.reach !== undefined && isInside(folded(file.real ?? file.named), folded(place.dataFolder))
