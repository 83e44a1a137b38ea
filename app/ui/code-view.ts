import './CodeBlock.css'
import { syntaxHighlighting } from '@codemirror/language'
import { EditorState } from '@codemirror/state'
import { Decoration, EditorView, lineNumbers } from '@codemirror/view'
import { classHighlighter } from '@lezer/highlight'
import { languageNamed } from './highlight'

/** Shows a file of any length, read-only, at a line. */
export async function showCode(
  parent: HTMLElement,
  path: string,
  text: string,
  line?: number,
): Promise<EditorView> {
  const language = await languageNamed(path.split('.').at(-1) ?? '')
  const { doc } = EditorState.create({ doc: text })
  const { from } = doc.line(Math.max(1, Math.min(line ?? 1, doc.lines)))
  const marks = line ? [Decoration.line({ class: 'named-line' }).range(from)] : []
  return new EditorView({
    parent,
    doc,
    scrollTo: EditorView.scrollIntoView(from, { y: 'center' }),
    extensions: [
      language ?? [],
      syntaxHighlighting(classHighlighter),
      lineNumbers(),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.decorations.of(Decoration.set(marks)),
      EditorView.contentAttributes.of({ 'aria-label': path, tabindex: '0' }),
    ],
  })
}
