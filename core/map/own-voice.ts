const agentFileName = /(^|\/)(CLAUDE|AGENTS(\.override)?|GEMINI)\.md$/i

/** By its name. `docs/agents.md` is a page about agents. */
export function isAgentFile(path: string): boolean {
  return agentFileName.test(path) && !/(^|\/)docs?\/(.*\/)?[A-Z]?[a-z]+\.md$/.test(path)
}

const forOthers =
  /(^|\/)[_.]*(templates?|scaffolds?|scaffolding|boilerplates?|starters?|skeletons?|examples?|samples?|fixtures?|test-?data|snapshots|mocks|bmad|bmad-core)_*\//i

/** The folder, if there is one, which shows that a file was written for another project or for a test. */
export function borrowedFolderOf(path: string): string | undefined {
  // Under docs, specs or a tool's folder, `examples/` is a topic that someone wrote about, so only the path above
  // those counts.
  const own = path.search(/(^|\/)(docs?|specs|openspec|backlog|\.(?!bmad)[^/]+)\//i)
  // That does not hold for an agent file, which instructs whoever works in its folder.
  const searched = own < 0 || isAgentFile(path) ? path : path.slice(0, own + 1)
  const folder = forOthers.exec(searched)?.[0].replaceAll('/', '')
  if (folder || !isAgentFile(path)) return folder
  // An agent file deep inside a feature's spec is something the feature ships, such as a persona for the product's own
  // agents.
  return /(?:^|\/)(specs\/\d[^/]*)\/.+\//i.exec(path)?.[1]
}
