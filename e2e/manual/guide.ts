import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, type Locator, type Page } from '@playwright/test'
import { marked } from 'marked'
import { checkout } from '../support/tools'

const cueKinds = ['heading', 'code', 'strong', 'blockquote', 'image'] as const
type Cue = { kind: (typeof cueKinds)[number]; text: string }

/**
 * A page of the manual, read as a script: its steps, commands, bold labels, quoted messages and pictures. A test
 * must take each of them, in order, so that the page and the app cannot part.
 */
export class Guide {
  #cues: Cue[] = []

  constructor(
    file: string,
    private readonly app: Page,
  ) {
    const [_title, ...tokens] = marked.lexer(readFileSync(join(checkout, 'docs', file), 'utf8'))
    void marked.walkTokens(tokens, (token: any) => {
      if (cueKinds.includes(token.type)) this.#cues.push({ kind: token.type, text: token.href ?? token.text })
    })
  }

  #take(kind: Cue['kind'], text?: string): string {
    const cue = this.#cues.shift()
    expect(cue, 'what the page says next').toEqual({ kind, text: text ?? expect.any(String) })
    return cue!.text
  }

  async step(title: string, follow: () => Promise<void>): Promise<void> {
    await test.step(this.#take('heading', title), follow)
  }

  commands = () => this.#take('code')
  quote = () => this.#take('blockquote')
  label = (text: string) => this.#take('strong', text)

  /** Presses the button or link that the page names next. */
  async choose(name: string, within: Page | Locator = this.app): Promise<void> {
    const named = { name: this.label(name), exact: true }
    await within.getByRole('button', named).or(within.getByRole('link', named)).click()
  }

  /** With PICTURES set, saves the page's next picture. */
  async picture(of: Page | Locator = this.app): Promise<void> {
    const path = join(checkout, 'docs', this.#take('image'))
    if (!process.env.PICTURES) return
    await this.app
      .getByRole('button', { name: 'Hide', exact: true })
      .evaluateAll((toasts) => toasts.forEach((hide: any) => hide.click()))
    await this.app.mouse.move(0, 0)
    await of.screenshot({ path, animations: 'disabled' })
  }

  expectEnd(): void {
    expect(this.#cues, 'what is left of the page').toEqual([])
  }
}
