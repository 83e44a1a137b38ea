/** A repository's place on the web, from the address that git has for it. */
export interface Forge {
  /** Without a login or a token. */
  page: string
  host: string
  owner: string
}

/** Nothing for a folder, or any other remote that has no pages. */
export function forgeAt(address: string): Forge | undefined {
  const withScheme = /^(https?|ssh|git|git\+ssh):\/\/(?:[^/]*@)?([\w.-]+)(:\d+)?\/(.+)$/i.exec(address)
  const [, shortHost, shortPath] = /^(?:[^@/]+@)?([\w.-]{2,}):(?!\/\/|:)(.+)$/.exec(address) ?? []
  const [, scheme = '', named = shortHost, port = '', given = shortPath] = withScheme ?? []
  if (!named || !given) return undefined
  // Forges take SSH on port 443 under such names.
  const host = named.toLowerCase().replace(/^(alt)?ssh\.(?=.+\.)/, '')
  const path = given.replace(/^\/+|(\.git)?\/*$/g, '')
  const origin = /^http/i.test(scheme) ? `${scheme.toLowerCase()}://${host}${port}` : `https://${host}`
  return { page: `${origin}/${path}`, host, owner: path.split('/')[0] ?? '' }
}

export const isGitHub = ({ host }: Forge) => /(^|\.)(github|ghe)\./.test(host)

/** The page that opens a pull request. An unknown forge gets the form that GitHub, Gitea and Forgejo share. */
export function linkToOpen(from: Forge, into: Forge, branch: string, base: string): string {
  const [source, target] = [encodeURIComponent(branch), encodeURIComponent(base)]
  if (from.host.includes('gitlab'))
    return `${from.page}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${source}&merge_request%5Btarget_branch%5D=${target}`
  if (from.host.includes('bitbucket')) return `${from.page}/pull-requests/new?source=${source}&dest=${target}`
  const head = from.page === into.page ? source : `${from.owner}:${source}`
  return `${into.page}/compare/${`${target}...${head}`.replaceAll('%2F', '/')}?expand=1`
}
