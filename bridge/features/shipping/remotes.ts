import { forgeAt, type Forge } from '#core/worktrees/forges'
import { messageOf } from '#core/text/message-of'
import { runHookedStep } from '../../git/worktrees/hooked-step'
import { entriesIn } from '../../git/worktrees/listings'
import { refOf, type Opened, type Repository } from '../../git/worktrees/repository'

interface Remote {
  name: string
  /** Without a login or a token. */
  address: string
  forge?: Forge
}

export interface Destination {
  branch: string
  /** Where the branch is pushed. */
  from: Remote
  /** Where it would be merged: another one, if `from` is a fork. */
  into: Remote
  base: string
  /** The base as that remote had it when it was last fetched, else our own. */
  baseRef: string
  hasUpstream: boolean
}

/** As git and `gh` would choose, without asking any remote. */
export async function destinationOf(repository: Repository, branch: string): Promise<Destination> {
  const listed = await repository.git.text(['config', '-z', '--get-regexp', '^(remote|branch)\\.'], {
    okCodes: [1],
  })
  const config = new Map(
    entriesIn(listed).map((entry) => [entry.split('\n', 1)[0] ?? '', entry.replace(/^.*\n?/, '')]),
  )
  const remotes = [...config].flatMap(([key, url]): Remote[] => {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1]
    return name ? [{ name, address: url.replace(/(?<=:\/\/)[^/]*@/, ''), forge: forgeAt(url) }] : []
  })
  const named = (...names: (string | undefined)[]) =>
    names.flatMap((name) => remotes.filter((each) => each.name === name))[0]
  const own = (key: string) => config.get(`branch.${branch}.${key}`)
  // A branch that only tracks another branch, such as `origin/main`, has no upstream of its own to push to.
  const hasUpstream = own('merge') === refOf(branch)
  const from =
    named(
      own('pushremote'),
      config.get('remote.pushdefault'),
      hasUpstream ? own('remote') : undefined,
      'origin',
    ) ?? (remotes.length === 1 ? remotes[0] : undefined)
  if (!from)
    throw new Error(
      remotes.length === 0
        ? 'This repository has no remote to push to. Add one with "git remote add origin ADDRESS".'
        : `It is not clear which remote to push to. Choose one with "git config remote.pushDefault ${remotes[0]?.name}".`,
    )
  const into =
    remotes.find(({ name }) => config.has(`remote.${name}.gh-resolved`)) ?? named('upstream') ?? from

  const prefix = `refs/remotes/${into.name}/`
  const usual = await repository.git.text(['symbolic-ref', '--quiet', `${prefix}HEAD`], { okCodes: [1] })
  const bases = [
    own('gh-merge-base'),
    own('vibeward-base'),
    usual.trim().slice(prefix.length),
    'main',
    'master',
  ]
  for (const base of bases.filter((each) => !!each) as string[])
    for (const baseRef of [prefix + base, refOf(base)])
      if (await repository.commitOf(baseRef)) return { branch, from, into, base, baseRef, hasUpstream }
  throw new Error(
    `It is not clear what ${branch} would be merged into. Run "git remote set-head ${into.name} --auto".`,
  )
}

/** A hook may run the whole test suite first. */
const longestPushMinutes = 30

/** With the person's hooks and credentials. The refspec is spelled out, so that no setting can force or widen it. */
export async function push(
  { repository, worktree }: Opened,
  { branch, from, hasUpstream }: Destination,
  commit: string,
  stopped: AbortSignal,
) {
  const late = AbortSignal.timeout(longestPushMinutes * 60_000)
  const options = ['--porcelain', '--no-follow-tags', '--recurse-submodules=check']
  try {
    await runHookedStep(repository, worktree.path, {
      command: ['push', ...options, '--', from.name, `${commit}:${refOf(branch)}`],
      undo: [],
      stopped: AbortSignal.any([stopped, late]),
    })
  } catch (error) {
    if (stopped.aborted) throw new Error(`The push to ${from.name} was stopped.`, { cause: error })
    if (late.aborted)
      throw new Error(
        `The push to ${from.name} was given up after ${longestPushMinutes} minutes. Push from a terminal to see what it waits for.`,
        { cause: error },
      )
    const said = messageOf(error).replace(/(?<=:\/\/)[^/\s]*@/g, '')
    throw new Error(whyNotPushed(said, branch, from.name), { cause: error })
  }
  if (hasUpstream) return
  await repository.git.text(['config', '--local', `branch.${branch}.remote`, from.name])
  await repository.git.text(['config', '--local', `branch.${branch}.merge`, refOf(branch)])
}

function whyNotPushed(said: string, branch: string, remote: string): string {
  if (/^!\t.*\[rejected\]/m.test(said))
    return `The push was rejected: ${branch} on ${remote} has commits that yours lacks. Nothing is ever force-pushed. Run "git pull ${remote} ${branch}" in its folder, or ask the agent to, and push again.`
  if (/terminal prompts disabled|Authentication failed|Permission denied \(|Host key verification/.test(said))
    return `git could not log in to ${remote}, and cannot ask for a password here. Push once from a terminal, with a credential helper or ssh-agent. ${said}`
  return `Nothing was pushed to ${remote}. ${said}`
}
