import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { checkout, installFromConda, installNeovim } from './tools'

// Checks the plugin's format and types. With --fix, it formats instead of complaining.

const runtime = join(checkout, 'bridge/neovim/runtime')
// A fixed Neovim, since the types of its API differ from release to release.
const printRuntime = ['--clean', '--headless', '+lua io.write(vim.env.VIMRUNTIME)', '+quit']
const VIMRUNTIME = execFileSync(installNeovim(), printRuntime, { encoding: 'utf8' })
const scratch = mkdtempSync(join(tmpdir(), 'vibeward-lua-'))

function run(program: string, ...args: string[]): void {
  const { status, stdout, stderr } = spawnSync(program, args, {
    encoding: 'utf8',
    env: { ...process.env, VIMRUNTIME },
  })
  if (status === 0) return
  console.error(stdout.replace(/^.*\r/gm, ''), stderr)
  process.exitCode = 1
}

run(installFromConda('stylua', '2.5.2'), ...(process.argv.includes('--fix') ? [] : ['--check']), runtime)
const folders = [`--logpath=${scratch}`, `--metapath=${scratch}`]
run(installFromConda('lua-language-server', '3.17.1'), `--check=${runtime}`, '--checklevel=Hint', ...folders)
rmSync(scratch, { recursive: true })
