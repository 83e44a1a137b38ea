import { StreamLanguage, type Language, type StreamParser } from '@codemirror/language'
import { classHighlighter, highlightCode } from '@lezer/highlight'

export interface Span {
  text: string
  classes: string
}

const stream = (parser: StreamParser<unknown>) => StreamLanguage.define(parser)

/** Names as fences and file endings spell them. Each grammar is loaded on first use. */
// oxfmt-ignore
const languages: [names: string, load: () => Promise<Language>][] = [
  ['js javascript jsx mjs cjs tsx', async () => (await import('@codemirror/lang-javascript')).tsxLanguage],
  ['ts typescript mts cts', async () => (await import('@codemirror/lang-javascript')).typescriptLanguage],
  ['py python', async () => (await import('@codemirror/lang-python')).pythonLanguage],
  ['go golang', async () => (await import('@codemirror/lang-go')).goLanguage],
  ['rs rust', async () => (await import('@codemirror/lang-rust')).rustLanguage],
  ['java', async () => (await import('@codemirror/lang-java')).javaLanguage],
  ['json jsonc', async () => (await import('@codemirror/lang-json')).jsonLanguage],
  ['css scss', async () => (await import('@codemirror/lang-css')).cssLanguage],
  ['html xml vue svelte', async () => (await import('@codemirror/lang-html')).htmlLanguage],
  ['yaml yml', async () => (await import('@codemirror/lang-yaml')).yamlLanguage],
  ['sh bash zsh shell console', async () => stream((await import('@codemirror/legacy-modes/mode/shell')).shell)],
  ['lua', async () => stream((await import('@codemirror/legacy-modes/mode/lua')).lua)],
  ['sql', async () => stream((await import('@codemirror/legacy-modes/mode/sql')).standardSQL)],
  ['toml', async () => stream((await import('@codemirror/legacy-modes/mode/toml')).toml)],
  ['rb ruby', async () => stream((await import('@codemirror/legacy-modes/mode/ruby')).ruby)],
  ['diff patch', async () => stream((await import('@codemirror/legacy-modes/mode/diff')).diff)],
  ['c h cpp cc hpp c++', async () => stream((await import('@codemirror/legacy-modes/mode/clike')).cpp)],
  ['cs csharp', async () => stream((await import('@codemirror/legacy-modes/mode/clike')).csharp)],
  ['kt kotlin', async () => stream((await import('@codemirror/legacy-modes/mode/clike')).kotlin)],
]

export const languageNamed = async (name: string) =>
  languages.find(([names]) => names.split(' ').includes(name.toLowerCase()))?.[1]()

export async function highlighterFor(name: string): Promise<((code: string) => Span[]) | undefined> {
  const language = await languageNamed(name)
  if (!language) return undefined
  return (code) => {
    const spans: Span[] = []
    const put = (text: string, classes = '') => spans.push({ text, classes })
    highlightCode(code, language.parser.parse(code), classHighlighter, put, () => put('\n'))
    return spans
  }
}
