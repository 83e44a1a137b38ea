/** Each layer's folders and files, from the top down. One may import only those on a lower floor. */
const floors = {
  bridge: [
    'cli',
    'subcommands',
    'start',
    'handlers',
    'parts',
    'server neovim backup connect',
    'features health',
    'rules',
    'chats',
    'map agents',
    'mcp git settings',
    'projects',
    'base',
  ],
  app: [
    'main',
    'shell',
    'phases spec review search settings',
    'tickets',
    'chats plan',
    'context first-run',
    'copilot drafts import topology',
    'map projects',
    'services',
    'store',
    'ui',
    'link',
  ],
  core: ['worktrees', 'protocol', 'rules', 'chat map', 'permissions search', 'text'],
}

const anyOf = (layer, names) => `^${layer}/(${names.join('|')})[/.]`
const refuse = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to })

function floorRules([layer, rows]) {
  const names = rows.map((row) => row.split(' '))
  return [
    ...names.map((floor, at) =>
      refuse(
        'floors',
        'Import only from a lower floor. Move what both need further down.',
        { path: anyOf(layer, floor) },
        { path: anyOf(layer, names.slice(0, at + 1).flat()), pathNot: `^${layer}/$1[/.]` },
      ),
    ),
    refuse(
      'no-floor',
      'Give the new folder a floor in .dependency-cruiser.cjs.',
      {},
      { path: `^${layer}/`, pathNot: anyOf(layer, names.flat()) },
    ),
  ]
}

module.exports = {
  forbidden: [
    ...Object.entries(floors).flatMap(floorRules),
    refuse('file-cycle', 'Files import each other, if only for a type.', {}, { circular: true }),
    { ...refuse('folder-cycle', 'Folders import each other.', {}, { circular: true }), scope: 'folder' },
    // This is why the bridge still compiles when a feature's folder and its lines in parts.ts are deleted.
    refuse(
      'feature-from-outside',
      'Only bridge/parts.ts imports a feature.',
      { pathNot: '^bridge/(features/|parts\\.ts$)' },
      { path: '^bridge/features/' },
    ),
    refuse(
      'feature-from-feature',
      'A feature imports no other. Use a hook of the kernel.',
      { path: '^bridge/features/([^/]+)/' },
      { path: '^bridge/features/', pathNot: '^bridge/features/$1/' },
    ),
    refuse(
      'mcp-sdk',
      'Only bridge/mcp/serve.ts knows the MCP SDK.',
      { pathNot: '^bridge/mcp/serve\\.ts$' },
      { path: '@modelcontextprotocol' },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    includeOnly: '^(app|bridge|core|workers)/|@modelcontextprotocol',
    exclude: '\\.test\\.ts$',
    doNotFollow: 'node_modules',
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: {
      extensions: ['.ts', '.tsx'],
      exportsFields: ['exports'],
      conditionNames: ['import'],
    },
  },
}
