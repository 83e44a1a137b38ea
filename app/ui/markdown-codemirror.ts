import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { markdownKeymap, markdownLanguage } from '@codemirror/lang-markdown'
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { EditorView, keymap, placeholder } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { replacement } from '#core/chat/merge'

const colours = HighlightStyle.define([
  { tag: tags.heading, fontWeight: '600', color: 'var(--info-text)' },
  { tag: tags.strong, fontWeight: '600' },
  { tag: tags.emphasis, fontStyle: 'italic' },
  { tag: tags.strikethrough, textDecoration: 'line-through' },
  { tag: [tags.link, tags.url], color: 'var(--accent-text)' },
  { tag: tags.monospace, color: 'var(--violet-text)' },
  { tag: [tags.processingInstruction, tags.comment, tags.quote], color: 'var(--text-muted)' },
])

interface Options {
  label: string
  placeholder: string
  text: string
  onInput: (text: string) => void
}

export function mountEditor(parent: HTMLElement, options: Options) {
  let text = options.text
  let showing = false
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      history(),
      // Ctrl+Enter is left to the form, and Tab to the keyboard's way out.
      // Ctrl+/ means Search everywhere else, so it must not turn a line into a comment here.
      keymap.of([
        ...markdownKeymap,
        ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter' && key !== 'Mod-/'),
        ...historyKeymap,
      ]),
      markdownLanguage,
      syntaxHighlighting(colours),
      placeholder(options.placeholder),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': options.label, tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !showing) options.onInput((text = state.doc.toString()))
      }),
    ],
  })
  return {
    destroy: () => view.destroy(),
    focus(): void {
      view.focus()
      view.dispatch({ selection: { anchor: view.state.doc.length } })
    },

    /** Shows a text that was not typed here. Only what differs is replaced, so the cursor stays put. */
    show(next: string): void {
      if (next === text) return
      text = next
      showing = true
      view.dispatch({ changes: replacement(view.state.doc.toString(), view.state.toText(next).toString()) })
      showing = false
    },
  }
}
