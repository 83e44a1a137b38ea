const agentFileName = /(^|\/)(CLAUDE|AGENTS(\.override)?|GEMINI)\.md$/i

/** By its name. `docs/agents.md` is a page about agents. */
export function isAgentFile(path: string): boolean {
  return agentFileName.test(path) && !/(^|\/)docs?\/(.*\/)?[A-Z]?[a-z]+\.md$/.test(path)
}

const forOthers =
  /(^|\/)[_.]*(templates?|scaffolds?|scaffolding|boilerplates?|starters?|skeletons?|examples?|samples?|fixtures?|test-?data|snapshots|mocks|bmad|bmad-core)_*\//i

/** The folder, if there is one, which shows that a file was written for another project or for a test. */
export function borrowedFolderOf(path: string): string | undefined {
  // Below these, such a folder is a subject that someone wrote about.
  const own = path.search(/(^|\/)(docs?|specs|openspec|backlog|\.(?!bmad)[^/]+)\//i)
  // An agent file is about no subject: wherever it lies, it speaks to whoever works in its folder.
  const searched = own < 0 || isAgentFile(path) ? path : path.slice(0, own + 1)
  const folder = forOthers.exec(searched)?.[0].replaceAll('/', '')
  if (folder || !isAgentFile(path)) return folder
  // One that a feature delivers, such as a persona for the agents that the product runs.
  return /(?:^|\/)(specs\/\d[^/]*)\/.+\//i.exec(path)?.[1]
}
