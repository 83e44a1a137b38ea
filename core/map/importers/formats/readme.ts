import { z } from 'zod'
import { readJson, readToml } from '../data-files'
import type { Format } from '../format'
import { shortName } from '../item-text'
import { cutSection, headingOf, linesOf, sentencesOf, titleOf } from '../markdown'
import { offerField } from '../offer'
import type { SourceTree } from '../source-tree'

const aboutHeading = /^\P{L}*(about|overview|introduction|description|summary|what is|概要|简介|介绍|소개)/iu
/** Captions, calls to action, and lines that only lead up to something. */
const noDescription =
  /\b(demo|screenshot|image|gif|video|animation|picture|example|diagram)s? (above|below)\b|\b(above|below) (demo|screenshot|image|gif|video)|^\P{L}*(join|follow|star|sponsor\w*|get help|see|read|watch|click|visit|check out|please|if you|thanks?|note|warning)\b|\? see\b|[:：]$/iu

const Described = z.object({ description: z.string().optional().catch(undefined) })
const Manifest = Described.extend({ project: Described.optional(), package: Described.optional() })

export const readme: Format = {
  owns: (path) => /^readme(\.(mdx?|markdown|txt))?$/i.test(path),
  read(path, tree) {
    const body = withoutNotice(tree.markdown(path).body)
    const title = titleOf(body)
    // Further down, the first paragraph is about installing or the latest release.
    const prose = [openingOf(body), cutSection(body, aboutHeading).section ?? '']
      .flatMap((part) => [...sentencesOf(part)])
      .find((paragraph) => !noDescription.test(paragraph))
    const [source, description] = prose ? [path, prose] : (manifestDescription(tree) ?? [path])
    return offerField(source, 'description', description).map((item) => ({
      ...item,
      projectName: title && shortName(title),
    }))
  },
}

/** Removes a notice that a script keeps between two comments above the README's title. */
function withoutNotice(markdown: string): string {
  const notice =
    /^\s*<!--[^>]{0,80}(start|begin)[^>]{0,80}-->.{0,3000}?<!--[^>]{0,80}end[^>]{0,80}-->/is.exec(markdown)
  const rest = markdown.slice(notice?.[0].length)
  return notice && [...linesOf(rest)].some((line) => headingOf(line)?.level === 1) ? rest : markdown
}

/** Up to the second heading. What stands above the title, such as thanks to a sponsor, comes last. */
function openingOf(markdown: string): string {
  const lines: string[] = []
  let headings = 0
  let title = 0
  for (const line of linesOf(markdown)) {
    if ((headingOf(line) || /<h1\b/.test(line.prose)) && ++headings > 1) break
    if (headingOf(line)?.level === 2 && lines.some((text) => text.trim() !== '')) break
    if (headings === 0) title++
    lines.push(line.text)
  }
  return [...lines.slice(title), '', ...lines.slice(0, title)].join('\n')
}

function manifestDescription(tree: SourceTree): [source: string, description: string] | undefined {
  for (const name of ['package.json', 'pyproject.toml', 'cargo.toml']) {
    const path = tree.fileIn('', name)
    const text = tree.attempt(path, (file) => tree.text(file).trim())
    const manifest =
      text && tree.attempt(path, () => (name.endsWith('json') ? readJson : readToml)(text, Manifest))
    const description = manifest && (manifest.project ?? manifest.package ?? manifest).description
    if (path && description) return [path, description]
  }
  return undefined
}
