import type { MapRecord } from '#core/map/records'
import type { Link } from '../link/link'

const commandsIn = (record: MapRecord | undefined) =>
  record?.kind === 'node'
    ? (record.checks ?? []).flatMap(({ kind, pattern }) => (kind === 'passes' ? pattern : []))
    : []

/** For edits that the person has typed or read: the commands that these bring in may run. */
export function acceptCommands(
  link: Link,
  projectId: string,
  edits: { base?: MapRecord; next?: MapRecord }[],
): void {
  const commands = edits.flatMap(({ base, next }) =>
    commandsIn(next).filter((each) => !commandsIn(base).includes(each)),
  )
  // If the bridge is away, the first chat that needs one asks.
  if (commands.length > 0) link.call('rules.acceptCommands', { projectId, commands }).catch(() => {})
}
