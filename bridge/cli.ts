#!/usr/bin/env node
import nodeModule from 'node:module'
import { InvalidArgumentError, Option, program } from 'commander'
import { version } from '#core/protocol/version'
import { messageOf } from '#core/text/message-of'

// Each subcommand is loaded only when it runs, so that the quick ones start quickly.
// Node 22 and later can also keep what they compiled.
;(nodeModule as { enableCompileCache?: () => unknown }).enableCompileCache?.()

/** Exit code 1 is kept for a command that ran and whose answer is no. */
const failed = 2

const afterHelp = `
Examples:
  vibeward                      open the repository you are in
  vibeward search retry policy  search its spec map
  vibeward check --since main   check a branch against its rules

Exit codes: 0 done, 1 the answer is no, 2 could not be done.
Environment: VIBEWARD_HOME moves the data folder, VIBEWARD_PORT sets the port,
NO_COLOR turns colour off.`

const portOption = () =>
  new Option('--port <number>', 'the loopback port of the app')
    .env('VIBEWARD_PORT')
    .default(4783)
    .argParser((text) => {
      if (/^\d+$/.test(text) && Number(text) >= 1024 && Number(text) <= 65_535) return Number(text)
      throw new InvalidArgumentError('Give a number from 1024 to 65535.')
    })

/** For a command that may become the bridge. */
async function inOwnCopy(action: () => Promise<void>): Promise<void> {
  if (!(await import('./base/own-copy')).continueInOwnCopy()) await action()
}

program
  .name('vibeward')
  .description("Chat with coding agents that follow your project's rules.")
  .version(version)
  .helpCommand('help [command]', 'show the options of a command')
  .enablePositionalOptions()
  .showHelpAfterError('Run "vibeward --help" for the commands and options.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : failed))
  .addHelpText('after', afterHelp)
  .argument('[dir]', 'the project to open (default: the repository you are in)')
  .option('--no-open', 'print the link without opening a browser')
  .addOption(portOption())
  .action((dir: string | undefined, options: { open: boolean; port: number }) =>
    inOwnCopy(async () => (await import('./subcommands/run')).run(dir, options)),
  )

program
  .command('serve')
  .description('only run the bridge, as a service does: no project, browser or pairing link')
  .addOption(portOption())
  .action((options: { port: number }) =>
    inOwnCopy(async () => (await import('./subcommands/serve')).serve(options)),
  )

program
  .command('status')
  .description('show the bridge, its projects and its agents; exit 1 if none runs')
  .option('--json', 'print JSON')
  .action(async (options: { json?: boolean }) => (await import('./subcommands/status')).status(options))

program
  .command('stop')
  .description('stop the bridge and its agents')
  .action(async () => (await import('./subcommands/stop')).stop())

program
  .command('doctor')
  .description('check Node, git, the agents and their logins, Neovim, port and data; exit 1 on an error')
  .option('--json', 'print JSON')
  .addOption(portOption())
  .action(async (options: { port: number; json?: boolean }) =>
    (await import('./subcommands/doctor')).doctor(options),
  )

program
  .command('trust')
  .description('let agents, git and plugins run in a project')
  .argument('[dir]', 'the project', '.')
  .action(async (dir: string) => (await import('./subcommands/trust')).trust(dir))

program
  .command('scan')
  .description('list the rules, specs and tasks that import would offer, changing nothing')
  .argument('[dir]', 'the project', '.')
  .option('--json', 'print JSON')
  .action(async (dir: string, options: { json?: boolean }) =>
    (await import('./subcommands/scan')).scan(dir, options),
  )

program
  .command('draft')
  .description('list the rules with checks that Draft rules would propose, changing nothing')
  .argument('[dir]', 'the project', '.')
  .option('--json', 'print JSON')
  .action(async (dir: string, options: { json?: boolean }) =>
    (await import('./subcommands/draft')).draft(dir, options),
  )

program
  .command('mcp')
  .description("serve this project's spec map to an MCP client on stdio")
  .argument('[dir]', 'the project, for a client that starts servers elsewhere')
  .action(async (dir: string | undefined) => (await import('./subcommands/mcp')).mcp(dir))

program
  .command('connect')
  .description("set a client up to use the spec map outside Vibeward's chats")
  .argument('<client>', 'claude, codex, opencode, copilot, gemini or cursor')
  .option('--project', "change this project's config, which teams commit, and not your own")
  .option('--remove', 'take the setup out again')
  .option('-y, --yes', 'make the change without asking')
  .action(async (client: string, options: { project?: boolean; remove?: boolean; yes?: boolean }) =>
    (await import('./subcommands/connect')).connect(client, options),
  )

program
  .command('search')
  .description("search this project's spec, phases, tickets and active nodes")
  .argument('<query...>', 'the words to look for')
  .option('--json', 'print JSON')
  .action(async (words: string[], options: { json?: boolean }) =>
    (await import('./subcommands/search')).search(words.join(' '), options),
  )

program
  .command('check')
  .description("check the working tree against the rules' checks; exit 1 on a violation")
  .option('--since <ref>', 'count only what is new since this branch left that commit')
  .option('--run', 'also run the commands that rules demand; only for a repository that you trust')
  .option('--json', 'print JSON')
  .action(async (options: { since?: string; run?: boolean; json?: boolean }) =>
    (await import('./subcommands/check')).check(options),
  )

program
  .command('backup')
  .description('write every map, chat and setting into one file')
  .argument('<file>', 'a new file, such as vibeward.tar.gz')
  .action(async (file: string) => (await import('./subcommands/backup')).backup(file))

program
  .command('restore')
  .description('bring back what a backup holds, keeping all that is here')
  .argument('<file>', 'a file that "vibeward backup" wrote')
  .option('--trust', 'also restore trust, permissions, plugins and the settings that can run code')
  .option('--moved <old=new>', 'the projects that were under the folder OLD are now under NEW')
  .action(async (file: string, options: { trust?: boolean; moved?: string }) =>
    (await import('./subcommands/backup')).restore(file, options),
  )

program.command('hook', { hidden: true }).action(async () => (await import('./subcommands/hook')).hook())

program
  .command('neovim', { hidden: true })
  .addOption(portOption())
  .option('--serve')
  .option('--look')
  .action((options: { port: number; serve?: boolean; look?: boolean }) => {
    const action = async () => (await import('./subcommands/neovim')).neovim(options)
    return options.serve ? inOwnCopy(action) : action()
  })

// A pager may stop listening, and whoever started the bridge may close its terminal or pipe.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`vibeward: ${messageOf(error)}\n`, () => process.exit(failed))
})
