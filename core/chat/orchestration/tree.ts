import type { Frontmatter, Item } from '../frontmatter'

/** An entry of `orchestrated`. */
export interface Assignment {
  path: string
  task?: string
}

/** A chat as its links describe it. Paths are from the project's root. */
export interface Linked {
  path: string
  orchestrated?: Assignment[]
  orchestratedBy?: string[]
}

export interface TreeNode<Chat> extends Assignment {
  /** Undefined if a link leads to no chat. */
  chat: Chat | undefined
  depth: number
  /** The lines that lead to it, such as `│  └─ `. */
  branches: string
  /** The chat already appears elsewhere in the tree, so its workers are not listed again. */
  isRepeat: boolean
}

export function assignmentOf(item: Item): Assignment {
  if (typeof item !== 'string') return { path: item.path ?? '', task: item.task || undefined }
  // The older way to write a task.
  const [path = '', ...task] = item.split('|')
  return { path: path.trim(), task: task.join('|').trim() || undefined }
}

export function linksIn(frontmatter: Frontmatter, key: 'orchestrated' | 'orchestrated_by'): Assignment[] {
  return (frontmatter.items(key) ?? []).map(assignmentOf).filter(({ path }) => path !== '')
}

/** The list with this entry in it once. Without a task, the entry keeps the one it has. */
export function withLink(items: Item[], link: Assignment, isSame: (path: string) => boolean): Item[] {
  const matches = (item: Item) => isSame(assignmentOf(item).path)
  const at = items.findIndex(matches)
  const old = items[at]
  const task = link.task ?? (old && assignmentOf(old).task)
  const entry = task ? { path: link.path, task } : link.path
  return at < 0
    ? [...items, entry]
    : items.flatMap<Item>((item, index) => (index === at ? entry : matches(item) ? [] : item))
}

/** Which of a project's chats orchestrate which. A link counts if either side has it. */
export class Forest<Chat extends Linked> {
  readonly #chats: Map<string, Chat>
  readonly #workers = new Map<string, Map<string, string | undefined>>()
  readonly #parents = new Map<string, string>()

  constructor(chats: Chat[]) {
    this.#chats = new Map(chats.map((chat) => [chat.path, chat]))
    const link = (parent: string, { path, task }: Assignment) => {
      const workers = this.#workers.get(parent) ?? new Map<string, string | undefined>()
      this.#workers.set(parent, workers.set(path, task ?? workers.get(path)))
    }
    for (const { path, orchestrated = [] } of chats) for (const worker of orchestrated) link(path, worker)
    for (const { path, orchestratedBy = [] } of chats) {
      const parents = orchestratedBy.filter((parent) => this.#chats.has(parent))
      for (const parent of parents) link(parent, { path })
      if (parents[0]) this.#parents.set(path, parents[0])
    }
    for (const [parent, workers] of this.#workers)
      for (const path of workers.keys()) if (!this.#parents.has(path)) this.#parents.set(path, parent)
  }

  /** The topmost orchestrator. If links form a cycle, every chat in it gets the same answer. */
  rootOf(path: string): string {
    const climbed: string[] = []
    let at: string | undefined = path
    for (; at !== undefined && !climbed.includes(at); at = this.#parents.get(at)) climbed.push(at)
    return (at === undefined ? climbed.at(-1) : climbed.slice(climbed.indexOf(at)).sort()[0]) ?? path
  }

  /** The chat and all below it, in the order that they are drawn. */
  below(top: string): TreeNode<Chat>[] {
    const nodes: TreeNode<Chat>[] = []
    const seen = new Set<string>()
    const visit = (link: Assignment, depth: number, branches: string, indent: string) => {
      const isRepeat = seen.has(link.path)
      seen.add(link.path)
      nodes.push({ ...link, chat: this.#chats.get(link.path), depth, branches, isRepeat })
      const workers = isRepeat ? [] : [...(this.#workers.get(link.path) ?? [])]
      for (const [at, [path, task]] of workers.entries()) {
        const isLast = at === workers.length - 1
        visit({ path, task }, depth + 1, indent + (isLast ? '└─ ' : '├─ '), indent + (isLast ? '   ' : '│  '))
      }
    }
    visit({ path: top }, 0, '', '')
    return nodes
  }

  treeOf(path: string): TreeNode<Chat>[] {
    return this.below(this.rootOf(path))
  }
}
