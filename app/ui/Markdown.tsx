import './Markdown.css'
import type { Token, Tokens } from 'marked'
import remend from 'remend'
import { createMemo, Index, Show } from 'solid-js'
import { CodeBlock } from './CodeBlock'
import { Mermaid } from './Mermaid'
import { markdownBlocks, renderBlock } from './render-markdown'

/** For up to a few hundred lines. Longer text goes through `splitMarkdown` and a virtual list. */
export function Markdown(props: { text: string; streaming?: boolean; linksFiles?: boolean }) {
  const blocks = createMemo(() =>
    markdownBlocks(props.streaming ? remend(props.text, { linkMode: 'text-only' }) : props.text),
  )
  return (
    <div class="markdown">
      <Index each={blocks()}>
        {(block, at) => (
          <Block
            token={block()}
            linksFiles={props.linksFiles}
            isGrowing={props.streaming && at === blocks().length - 1}
          />
        )}
      </Index>
    </div>
  )
}

function Block(props: { token: Token; linksFiles?: boolean; isGrowing?: boolean }) {
  // While text streams in, only the block that grew is drawn again.
  const token = createMemo(() => props.token, undefined, { equals: (a, b) => a.raw === b.raw })
  const code = () => (token().type === 'code' ? (token() as Tokens.Code) : undefined)

  function fence(block: () => Tokens.Code) {
    const language = () => block().lang?.split(/\s/)[0]
    return (
      <div>
        <Show
          when={language() === 'mermaid' && !props.isGrowing}
          fallback={<CodeBlock code={block().text} language={language()} />}
        >
          <Mermaid source={block().text} />
        </Show>
      </div>
    )
  }

  const prose = () =>
    renderBlock(token(), { linksFiles: props.linksFiles, code: (block) => fence(() => block) as Node })
  return (
    <Show when={code()} fallback={prose()}>
      {(block) => fence(block)}
    </Show>
  )
}
