import DOMPurify from 'dompurify'
import { Marked, type Token, type Tokens } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { addressOfPlace, linkedPlace, splitAtPlaces } from '#core/chat/file-places'

const escapeHtml = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`)

const marked = new Marked(cjkFriendly(), {
  // One tilde means "about" or a range. Only two strike through.
  tokenizer: { del: (source) => (source.startsWith('~~') ? false : undefined) },
  renderer: {
    link({ href, tokens }) {
      const place = linkedPlace(href)
      return place
        ? `<a href="${escapeHtml(addressOfPlace(place))}">${this.parser.parseInline(tokens)}</a>`
        : false
    },
    // HTML in a text is shown, not obeyed. Only comments stay hidden, as their authors expect.
    html({ text, block }) {
      if (/^<!--((?!-->).)*-->\s*$/s.test(text)) return ''
      if (/^<br\s*\/?>$/i.test(text)) return '<br>'
      return block ? `<p>${escapeHtml(text)}</p>` : escapeHtml(text)
    },
    // Loading an image would tell its server what the text holds.
    image: ({ href, text }) => `<a href="${escapeHtml(href)}">${escapeHtml(text || href)}</a>`,
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
  },
})

const fileLink = '[href^="?"]'
const allowed = {
  ALLOWED_TAGS:
    'a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul'.split(
      ' ',
    ),
  ALLOWED_ATTR: ['href', 'align', 'start'],
  ADD_URI_SAFE_ATTR: ['align', 'start'],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  ALLOWED_URI_REGEXP: /^(https?:\/\/|mailto:|\?file=)/i,
  RETURN_DOM_FRAGMENT: true as const,
}
DOMPurify.addHook('afterSanitizeAttributes', (element) => {
  if (element.matches('p, h1, h2, h3, h4, h5, h6, ul, ol, blockquote, table'))
    element.setAttribute('dir', 'auto')
  if (!element.matches(`[href]:not(${fileLink})`)) return
  element.setAttribute('target', '_blank')
  element.setAttribute('rel', 'noopener noreferrer')
})

export function markdownBlocks(text: string): Token[] {
  return marked.lexer(text).filter(({ type }) => type !== 'space')
}

interface Drawing {
  /** Only a chat can open a file. Elsewhere such a link is plain text. */
  linksFiles?: boolean
  /** For a fence within a list or a quote. */
  code: (token: Tokens.Code) => Node
}

/** The one way from Markdown to the page. */
export function renderBlock(block: Token, { linksFiles, code }: Drawing): Node[] {
  const drawn = DOMPurify.sanitize(marked.parser([block]), allowed)
  if (!drawn) return []
  if (linksFiles) linkFiles(drawn)
  else for (const link of drawn.querySelectorAll(fileLink)) link.removeAttribute('href')
  const fences: Tokens.Code[] = []
  void marked.walkTokens([block], (token) => {
    if (token.type === 'code') fences.push(token as Tokens.Code)
  })
  for (const [at, pre] of drawn.querySelectorAll('pre').entries())
    if (fences[at]) pre.replaceWith(code(fences[at]))
  return [...drawn.childNodes]
}

function linkFiles(within: Node): void {
  for (const node of Array.from(within.childNodes)) {
    if (node.nodeType !== Node.TEXT_NODE) {
      if (node.nodeName !== 'A' && node.nodeName !== 'PRE') linkFiles(node)
      continue
    }
    const pieces = splitAtPlaces(node.textContent ?? '', { isCode: within.nodeName === 'CODE' })
    if (!pieces.some(({ place }) => place)) continue
    node.replaceWith(
      ...pieces.map(({ text, place }) =>
        place
          ? Object.assign(document.createElement('a'), { href: addressOfPlace(place), textContent: text })
          : text,
      ),
    )
  }
}
