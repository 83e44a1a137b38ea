/** What to do when a CLI's sandbox, which on Linux is bubblewrap, fails to start. */
export function namespacesRefused({ stderr = '' }: { stderr?: string }): string {
  const cause = stderr.trim().split('\n').at(-1) || 'no message'
  return `It failed to start (${cause}). Install bubblewrap and let it make user namespaces, which containers and Ubuntu's AppArmor forbid by default`
}
