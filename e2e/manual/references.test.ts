import { expect, test } from 'vitest'
import { z } from 'zod'
import { definitionOf, neovimSettings } from '#core/protocol/settings'
import { settingKeys } from '../../bridge/agents/backends'
import { specToolsOn } from '../../bridge/map/tools/spec-tools'
import { inputSchemaOf, type ToolServer } from '../../bridge/mcp/tool'
import { nvimToolServer } from '../support/fake-agent'

// `npm run docs` writes these pages. Otherwise the tests fail when a page is behind its schema.

const generated = '<!-- Written by `npm run docs`. Change the schema, not this page. -->'
const code = (text: string) => `\`${text}\``
const table = (heads: string[], rows: string[][]) =>
  [heads, heads.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n')
const page = (...blocks: string[]) => `${[generated, ...blocks].join('\n\n')}\n`

function typeOf(schema: any): string {
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' | ')
  if (schema.enum) return schema.enum.map((value: unknown) => JSON.stringify(value)).join(' | ')
  if ('const' in schema) return JSON.stringify(schema.const)
  if (schema.type === 'array') return `[${typeOf(schema.items)}]`
  if (schema.properties)
    return `{${fieldsOf(schema)
      .map(({ name, type }) => `${name}: ${type}`)
      .join(', ')}}`
  if (schema.type === 'object') return `{name: ${typeOf(schema.additionalProperties)}}`
  return [schema.type ?? 'any'].flat().join(' | ')
}

function fieldsOf({ properties = {}, required = [] }: any) {
  return Object.entries<any>(properties).map(([name, field]) => ({
    name: required.includes(name) ? name : `${name}?`,
    type: typeOf(field),
    about: field.description,
  }))
}

function settingsTable(forNeovim: boolean): string {
  const rows = settingKeys()
    .map((key) => [key, definitionOf(key)] as const)
    .filter(([key]) => key in neovimSettings === forNeovim)
    .map(([key, { schema, initial, about, inProject }]) => [
      code(key),
      about + (inProject ? ` A project can ${inProject === 'adds' ? 'add its own' : 'have its own'}.` : ''),
      code(typeOf(z.toJSONSchema(schema))),
      initial === undefined ? 'unset' : code(JSON.stringify(initial).replaceAll('","', '", "')),
    ])
  return table(['Setting', 'What it does', 'Type', 'Default'], rows)
}

function toolsTable({ tools }: ToolServer): string {
  const rows = tools.map((tool) => [
    code(tool.name),
    tool.description,
    fieldsOf(inputSchemaOf(tool))
      .map(({ name, type, about }) => code(`${name}: ${type}`) + (about ? ` ${about}` : ''))
      .join('<br>'),
  ])
  return table(['Tool', 'What the agent is told', 'Arguments'], rows)
}

test('docs/settings.md lists every setting', async () => {
  await expect(
    page(
      '# Settings',
      'Change these in the app under Settings, or in Neovim, where `agent.default_model` is `setup({ agent = { default_model = … } })`. There is one store: what `setup()` gives is shown in the app as set by Neovim, and holds after Neovim exits.',
      'A setting holds for all projects. Where a project can have its own value, choose This project beside the setting in the app; that value also stands over `setup()`.',
      settingsTable(false),
      '## Only in Neovim',
      settingsTable(true),
    ),
  ).toMatchFileSnapshot('../../docs/settings.md')
})

test('docs/mcp-tools.md lists every tool', async () => {
  const notCalled = (): never => expect.unreachable()
  await expect(
    page(
      '# MCP tools',
      'Every tool answers in text. An argument that ends in `?` is optional.',
      '## The spec map: server `vibeward`',
      'Every chat has these, and [other clients](connect.md) get them from `vibeward mcp`. None of them changes the map.',
      toolsTable(specToolsOn(notCalled, notCalled)),
      '## Editor and chats: server `vibing-nvim`',
      "Only Vibeward's own chats have these, and the agent loads them when it needs them. The [chat tools](orchestration.md) work with no Neovim; the [editor tools](neovim.md#tools-for-agents) need one.",
      toolsTable(nvimToolServer()),
    ),
  ).toMatchFileSnapshot('../../docs/mcp-tools.md')
})
