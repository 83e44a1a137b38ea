import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, mkdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Page } from '@playwright/test'
import which from 'which'
import { Machine } from '../support/machine'
import { findChromium } from '../support/tools'
import type { FrontEnd } from './front-ends'

/** For what one front end has left running, so that it is not charged to the next. */
const settleMs = 400

// Scripts for the page are strings: tsx would wrap a function's inner ones in a helper that the page lacks.
// A time is that of the first frame in which the page has the thing, on the wall clock.
const inPage = ({ box, canSend = 'true' }: FrontEnd) => `window.bench = {
  now: () => performance.timeOrigin + performance.now(),
  box: () => document.querySelector('${box}'),
  sendButton: () => ${canSend} && document.querySelector('button[aria-label=Send]:enabled'),
  shows: (text) => document.body?.textContent.includes(text),
  async frameWith(holds) {
    for (const limit = performance.now() + 60_000; performance.now() < limit; ) {
      await new Promise(requestAnimationFrame)
      if (holds()) return bench.now()
    }
    throw new Error('The page never had ' + holds + '. It shows: ' + document.body.innerText)
  },
  // Again if the page replaces its box meanwhile.
  paste: (text) => bench.frameWith(() => {
    const box = bench.box()
    if ((box?.value ?? box?.textContent)?.includes(text)) return bench.sendButton()
    box?.focus()
    document.execCommand('insertText', false, text)
  }),
  async send(reply) {
    const sent = bench.now()
    bench.sendButton().click()
    return (await bench.frameWith(() => bench.shows(reply))) - sent
  },
}
const reply = sessionStorage.benchReply
if (reply) bench.usable = bench.frameWith(() => bench.shows(reply) && bench.box() && !bench.box().disabled)`

/** A front end on a machine and in a browser of its own. */
export class Contender {
  server!: ChildProcess
  #turns = 0

  private constructor(
    readonly frontEnd: FrontEnd,
    readonly machine: Machine,
    readonly page: Page,
    private readonly command: [program: string, ...args: string[]],
  ) {}

  static async create(frontEnd: FrontEnd): Promise<Contender> {
    const machine = await Machine.create()
    const command = await frontEnd.install(machine)
    useOwnCopies(machine, command[0] === 'opencode' ? ['opencode'] : ['claude', 'node'])
    const context = await chromium.launchPersistentContext(join(machine.root, 'profile'), {
      executablePath: findChromium(),
      // Web fonts and update checks fail at once.
      args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    })
    await context.addInitScript(`if (origin === '${machine.origin}') { ${inPage(frontEnd)} }`)
    return new Contender(frontEnd, machine, context.pages()[0], command)
  }

  /** Leaves a chat open that has had one turn. */
  async setUp(): Promise<void> {
    await this.#serve()
    await this.frontEnd.signIn(this.machine, this.page)
    await this.page.evaluate(`bench.frameWith(() => ${this.frontEnd.newChat}?.disabled === false)`)
    await this.page.evaluate(`${this.frontEnd.newChat}.click()`)
    await sleep(2000)
    await this.page.evaluate('bench.frameWith(bench.box)')
    await this.laterTurn()
  }

  /** From Send to the reply, in a chat that has had a turn. */
  async laterTurn(): Promise<number> {
    const { prompt, reply } = this.#script()
    await this.page.evaluate(`bench.paste('${prompt}')`)
    await sleep(300)
    return this.#settled(await this.page.evaluate<number>(`bench.send('${reply}')`))
  }

  /** The same in a new chat. The message is pasted in the first frame that has an empty chat, and sent in the first that offers Send. */
  async firstTurn(): Promise<number> {
    const before = this.#reply
    const { prompt, reply } = this.#script()
    const took = await this.page.evaluate<number>(`(async () => {
      ${this.frontEnd.newChat}.click()
      await bench.frameWith(() => !bench.shows('${before}'))
      await bench.paste('${prompt}')
      return bench.send('${reply}')
    })()`)
    return this.#settled(took)
  }

  /** From starting the server until the open chat is back with its reply and its box.  */
  async restart(): Promise<number> {
    const chat = this.page.url()
    await this.page.evaluate(`sessionStorage.benchReply = '${this.#reply}'`)
    await this.page.goto('about:blank')
    await this.#stopServing()
    const began = performance.timeOrigin + performance.now()
    await this.#serve()
    await this.page.goto(chat, { waitUntil: 'commit' })
    const usable = await this.page.evaluate<number>('bench.usable')
    return this.#settled(usable - began)
  }

  async end(): Promise<void> {
    await this.page.context().close()
    await this.#stopServing()
    await this.machine.dispose()
  }

  get #reply(): string {
    return `Answer ${this.#turns}!`
  }

  #script() {
    const prompt = `Question ${++this.#turns}?`
    const reply = this.#reply
    // A request with no tools asks for the chat's title.
    this.machine.model.on(prompt, ({ body }) => ({ text: body.tools?.length ? reply : 'A title' }))
    return { prompt, reply }
  }

  async #settled(took: number): Promise<number> {
    await this.page.evaluate(`bench.frameWith(() => !document.querySelector('button[aria-label=Stop]'))`)
    await sleep(settleMs)
    return took
  }

  async #serve(): Promise<void> {
    const { project, env } = this.machine
    const [program, ...args] = this.command
    const server = (this.server = spawn(program, args, { cwd: project, env }))
    let output = ''
    await new Promise((resolve, reject) => {
      for (const stream of [server.stdout, server.stderr])
        stream.on('data', (chunk) => (output += chunk).includes(this.frontEnd.ready) && resolve(output))
      server.once('close', () => reject(new Error(`${this.frontEnd.name} ended:\n${output}`)))
    })
  }

  async #stopServing(): Promise<void> {
    if (this.server?.kill()) await once(this.server, 'exit')
  }
}

/** PSS divides a program's pages among all who run it, so nobody else may run the same file. */
function useOwnCopies({ root, env }: Machine, programs: string[]): void {
  const folder = join(root, 'programs')
  mkdirSync(folder)
  for (const name of programs) copyFileSync(which.sync(name, { path: env.PATH }), join(folder, name))
  env.PATH = folder + delimiter + env.PATH
}
