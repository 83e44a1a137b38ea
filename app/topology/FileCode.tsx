import { createMemo } from 'solid-js'
import { groupBy } from '#core/map/group-by'
import { isSame } from '#core/map/merge'
import type { Area } from '#core/map/topology/areas'
import { languageOf, type CodeFile } from '#core/map/topology/code-file'
import { useServices } from '../services'
import { createBridgeCopy } from './bridge-copy'
import { PathRow, Section } from './Section'
import { useView } from './view'

export function FileCode(props: { file: Area }) {
  const { link } = useServices()
  const { areas, projectId } = useView()
  const isCode = () => languageOf(props.file.path) !== undefined
  const { path } = props.file
  const code = createBridgeCopy<CodeFile>(`file/${projectId}/${path}`, async (known) => {
    const fresh = isCode() && (await link.call('topology.file', { projectId, path }))
    return fresh && !isSame(fresh, known) ? fresh : undefined
  })
  link.on('codeChanged', (event) => event.projectId === projectId && code.refresh())

  const imports = createMemo(() => areas().neighbours(props.file, 'imports'))
  const importers = createMemo(() => areas().neighbours(props.file, 'importers'))
  const byFile = createMemo(() => groupBy(code.value()?.imports ?? [], ({ files }) => files))
  const outside = createMemo(() => code.value()?.imports.filter(({ files }) => files.length === 0) ?? [])
  const lineNote = (line: number | undefined) => (line === undefined ? '' : `line ${line}`)
  const whyNoSymbols = () =>
    code.value()?.problem ??
    code.problem() ??
    (!code.value() && !link.online() && isCode() ? 'They show once the bridge runs.' : undefined)

  const row = (name: string, note: string, line: number) => (
    <div class="detail-row">
      <span class="truncate mono" title={name}>
        {name}
      </span>
      <span class="grow small muted">{note}</span>
      <span class="small muted">{lineNote(line)}</span>
    </div>
  )

  return (
    <>
      <Section title="Symbols" items={code.value()?.symbols ?? []} empty={whyNoSymbols()}>
        {({ name, kind, line }) => row(name, kind, line)}
      </Section>
      <Section title="Imports" items={imports()}>
        {({ path }) => <PathRow path={path} note={lineNote(byFile().get(path)?.[0]?.line)} />}
      </Section>
      <Section title="Imported by" items={importers()}>
        {({ path }) => <PathRow path={path} />}
      </Section>
      <Section title="Imports from outside the project" items={outside()}>
        {({ specifier, line }) => row(specifier, specifier.startsWith('.') ? 'not found' : '', line)}
      </Section>
    </>
  )
}
