import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { installGh } from './tools'

/** The one host to which `gh` speaks plain HTTP, so that a proxy on loopback can answer for it. */
const host = 'github.localhost'
const page = `http://${host}/acme/shop`

interface Pull {
  number: number
  title: string
  body: string
  head: string
  base: string
  isDraft: boolean
  state: 'OPEN' | 'MERGED' | 'CLOSED'
  mergeCommit?: string
  reviewDecision?: string
  /** With no conclusion, it is running. */
  checks: { name: string; conclusion?: string; log?: string }[]
  /** With a path, it is on a line. */
  comments: { body: string; path?: string; line?: number; isResolved?: boolean; association?: string }[]
}

/** A stand-in for GitHub: its API on loopback, a bare repository, and in `bin` the real `gh`, set up for them. */
export async function startGitHub(folder: string, bin: string) {
  const bare = join(folder, 'shop.git')
  mkdirSync(folder, { recursive: true })
  const env = { PATH: '/usr/bin:/bin', HOME: folder }
  const shell = (script: string, cwd = bare) =>
    execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim()
  shell(
    'git init -q --bare -b main shop.git; git config --global user.name Test; git config --global user.email test@example.com',
    folder,
  )
  const [pulls, requests]: [Pull[], string[]] = [[], []]

  function nodeOf(pull: Pull) {
    const { number, state, isDraft, reviewDecision, mergeCommit } = pull
    const comments = pull.comments.map((comment, at) => ({
      ...comment,
      id: `C${number}-${at}`,
      author: { login: 'reviewer' },
      authorAssociation: comment.association ?? 'MEMBER',
    }))
    const runs = pull.checks.map(({ name, conclusion }, at) => ({
      __typename: 'CheckRun',
      name,
      conclusion,
      status: conclusion ? 'COMPLETED' : 'IN_PROGRESS',
      detailsUrl: `${page}/actions/runs/1/job/${number}0${at}`,
    }))
    const onLines = comments.filter(({ path }) => path)
    return {
      id: `PR${number}`,
      url: `${page}/pull/${number}`,
      number,
      state,
      isDraft,
      reviewDecision,
      headRefName: pull.head,
      baseRefName: pull.base,
      headRefOid: shell(`git rev-parse refs/heads/${pull.head.replace(/.*:/, '')}`),
      mergeCommit: mergeCommit ? { oid: mergeCommit } : null,
      statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts: { nodes: runs } } } }] },
      comments: { nodes: comments.filter(({ path }) => !path) },
      reviews: { nodes: onLines.slice(0, 1).map(() => ({ id: `R${number}`, state: 'COMMENTED', body: '' })) },
      reviewThreads: {
        nodes: onLines.map((comment) => ({ isResolved: false, ...comment, comments: { nodes: [comment] } })),
      },
    }
  }

  function answer({ query, variables }: { query: string; variables: Record<string, any> }): object {
    const name = /(?:query|mutation) (\w+)/.exec(query)?.[1] ?? query
    requests.push(name)
    if (name === 'RepositoryInfo') {
      const repository = { id: 'R1', name: 'shop', owner: { login: 'acme' }, viewerPermission: 'WRITE' }
      return { data: { repository: { ...repository, defaultBranchRef: { name: 'main' } } } }
    }
    if (name === 'PullRequestForBranch') {
      const nodes = pulls
        .filter(({ head, state }) => head === variables.headRefName && state === 'OPEN')
        .map(nodeOf)
      return { data: { repository: { pullRequests: { nodes }, defaultBranchRef: { name: 'main' } } } }
    }
    if (name === 'PullRequestCreate') {
      const { title, body, headRefName: head, baseRefName: base, draft: isDraft } = variables.input
      const number = pulls.length + 1
      pulls.push({ number, title, body, head, base, isDraft, state: 'OPEN', checks: [], comments: [] })
      return {
        data: { createPullRequest: { pullRequest: { id: `PR${number}`, url: `${page}/pull/${number}` } } },
      }
    }
    const pull = pulls[(variables?.pr_number ?? variables?.number) - 1]
    return pull
      ? { data: { repository: { pullRequest: nodeOf(pull) } } }
      : { errors: [{ message: `Unknown: ${name}` }] }
  }

  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== 'token dummy') return void response.writeHead(401).end()
    const [, number, at] = /\/actions\/jobs\/(\d+)0(\d)\/logs$/.exec(request.url ?? '') ?? []
    if (number)
      return void response
        .setHeader('content-type', 'text/plain')
        .end(pulls[Number(number) - 1]?.checks[Number(at)]?.log)
    response.setHeader('content-type', 'application/json')
    if (!request.url?.endsWith('/graphql')) return void response.writeHead(404).end('{}')
    response.end(JSON.stringify(answer(JSON.parse(await text(request)))))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  /** Whatever starts it, `gh` gets no other variables, and can reach nothing but the stand-in. */
  function logIn(token: string): void {
    const variables = {
      ...env,
      ...(token && { GH_HOST: host, GH_TOKEN: token }),
      GH_TELEMETRY: '0',
      GH_NO_UPDATE_NOTIFIER: '1',
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,
    }
    const set = Object.entries(variables).map(([name, value]) => `${name}='${value}'`)
    writeFileSync(join(bin, 'gh'), `#!/bin/sh\nexec env -i ${set.join(' ')} '${installGh()}' "$@"\n`, {
      mode: 0o755,
    })
  }
  logIn('dummy')

  return {
    page,
    pulls,
    requests,
    logIn,
    /** Runs in the bare repository. */
    shell,
    /** Makes it a project's `origin`, with `main` pushed. */
    host: (root: string) =>
      shell(
        `git remote add origin ${page}.git; git config remote.origin.pushurl '${bare}'; git push -q origin main`,
        root,
      ),
    /** As "Squash and merge" does. */
    merge(number: number): void {
      const pull = pulls[number - 1]!
      pull.mergeCommit = shell(
        `git commit-tree -p main -m Squashed $(git merge-tree --write-tree main ${pull.head})`,
      )
      shell(`git update-ref refs/heads/main ${pull.mergeCommit}`)
      pull.state = 'MERGED'
    },
    close: () => server.close().closeAllConnections(),
  }
}
