import './details.css'
import Crosshair from 'virtual:icons/crosshair'
import { createMemo, Show, type JSX } from 'solid-js'
import { isFolder, sizeOf, type Area } from '#core/map/topology/areas'
import type { Head } from '#core/map/heads'
import type { Outline } from '#core/map/topology/code-file'
import { governorsOfPath, projectWideNodes } from '#core/map/topology/coverage'
import { isOutside } from '#core/map/topology/typed-path'
import { counted, figure, share } from '#core/text/numbers'
import { typeTones } from '../map/node-words'
import { useServices } from '../services'
import { Badge } from '../ui/Badge'
import { FileCode } from './FileCode'
import { PathRow, Section } from './Section'
import { addressOf, useView } from './view'

/** What governs a path and why, then what it holds and is linked to. */
export function Details(props: { path: string; unparsed: Outline['unparsed'] }) {
  const { projects } = useServices()
  const { areas, heads, coverage } = useView()
  const area = createMemo(() => areas().at(props.path))
  const folder = () => (area() && isFolder(area()!) ? area() : undefined)
  const governors = createMemo(() =>
    area()
      ? coverage().governors(area()!)
      : isOutside(props.path)
        ? []
        : governorsOfPath(heads(), props.path),
  )

  return (
    <Show when={`/${props.path}`} keyed>
      <aside class="details" classList={{ 'of-file': !folder() }} aria-label="Details" tabindex="0">
        <header>
          <h2 classList={{ mono: props.path !== '' }}>{props.path || projects.current()?.name}</h2>
          <Show when={folder()}>
            {(shown) => (
              <p class="muted">
                {counted(sizeOf(shown()), 'file')}, {share(coverage().covered(shown()), sizeOf(shown()))}{' '}
                covered by a node
              </p>
            )}
          </Show>
          <Show when={!area() && areas().files.length > 0}>
            <p class="muted">
              {isOutside(props.path)
                ? 'This path is outside the project, so no node can govern it.'
                : "Not among the project's files: it is ignored, or does not exist yet."}
            </p>
          </Show>
        </header>

        <Section
          title="Governed by"
          items={governors()}
          empty={
            <Show when={!isOutside(props.path)} fallback="Nothing.">
              No node is mapped here. Add a mapping in the <a href="/context">Context Editor</a>.
            </Show>
          }
        >
          {({ node, globs, files }) => (
            <NodeRow node={node} path={props.path}>
              {folder() ? `${figure(files)} of ${counted(sizeOf(folder()!), 'file')}, by ` : 'Matches '}
              <code>{globs.slice(0, 3).join(', ')}</code>
              {globs.length > 3 && ` and ${globs.length - 3} more`}
            </NodeRow>
          )}
        </Section>
        <Section title="Project-wide" items={heads().memo(projectWideNodes, ['node', 'mapping'])}>
          {(node) => <NodeRow node={node}>Applies to every file</NodeRow>}
        </Section>

        <Show when={area()}>
          {(shown) => (
            <Show when={isFolder(shown())} fallback={<FileCode file={shown()} />}>
              <FolderSections folder={shown()} unparsed={props.unparsed} />
            </Show>
          )}
        </Show>
      </aside>
    </Show>
  )
}

function NodeRow(props: { node: Head<'node'>; path?: string; children: JSX.Element }) {
  return (
    <div class="detail-node">
      <div class="row">
        <a class="truncate" href={`/context/${props.node.id}`} title={props.node.summary}>
          {props.node.name}
        </a>
        <Badge tone={typeTones[props.node.type]}>{props.node.type}</Badge>
        <Show when={!props.node.active}>
          <Badge>switched off</Badge>
        </Show>
        <Show when={props.path !== undefined}>
          <a
            class="pick-out"
            href={addressOf(props.path ?? '', props.node.id)}
            aria-label={`Pick out the files of ${props.node.name}`}
            title="Pick out its files"
          >
            <Crosshair aria-hidden="true" />
          </a>
        </Show>
      </div>
      <p class="small muted">{props.children}</p>
    </div>
  )
}

function FolderSections(props: { folder: Area; unparsed: Outline['unparsed'] }) {
  const { areas, coverage } = useView()
  const gaps = createMemo(() => (coverage().covered(props.folder) > 0 ? coverage().gaps(props.folder) : []))
  const imports = createMemo(() => areas().neighbours(props.folder, 'imports'))
  const importers = createMemo(() => areas().neighbours(props.folder, 'importers'))
  const unparsed = createMemo(() => props.unparsed.filter(([path]) => path.startsWith(props.folder.path)))
  return (
    <>
      <Section title="No node covers" items={gaps()}>
        {(gap) => (
          <PathRow
            path={gap.path}
            from={props.folder.path}
            note={isFolder(gap) ? counted(sizeOf(gap), 'file') : ''}
          />
        )}
      </Section>
      <Section title="Imports" items={imports()}>
        {({ path, count }) => <PathRow path={path} note={counted(count, 'import')} />}
      </Section>
      <Section title="Imported by" items={importers()}>
        {({ path, count }) => <PathRow path={path} note={counted(count, 'import')} />}
      </Section>
      <Section title="Not parsed" items={unparsed()}>
        {([path, problem]) => (
          <>
            <PathRow path={path} from={props.folder.path} />
            <p class="small muted">{problem}</p>
          </>
        )}
      </Section>
    </>
  )
}
