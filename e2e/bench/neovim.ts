import { setTimeout as after } from 'node:timers/promises'
import { Machine } from '../support/machine'
import { Neovim, runtime } from '../support/neovim'
import { bytesAddedTo } from '../support/neovim-overhead'
import { say } from '../support/script'
import { spawnedPerTurn } from './bare-agents'
import { interleave, timed, type Row, type Target } from './row'
import { and, faster, promptAndFlat, under } from './targets'

export const alone = (work: string, ours: number[], target?: Target, unit?: string): Row => ({
  work,
  baseline: '',
  ours,
  theirs: [],
  target,
  unit,
})

export function onScreen(nvim: Neovim, text: string): Promise<void> {
  return new Promise((resolve) => {
    const look = () => {
      if (!nvim.screen.text.includes(text)) return
      nvim.screen.off('flush', look)
      resolve()
    }
    nvim.screen.on('flush', look)
  })
}

async function setupRow(machine: Machine): Promise<Row> {
  const init = `vim.opt.runtimepath:append([[${runtime}]])
    local start = vim.uv.hrtime()
    require('vibing').setup()
    took = (vim.uv.hrtime() - start) / 1e6`
  const samples = []
  for (let round = 0; round < 9; round++) {
    const nvim = await Neovim.start(machine, { init })
    samples.push(await nvim.get('took'))
    await nvim.quit()
  }
  return alone('Neovim: `setup()`', samples, under(2))
}

async function firstTextRow(machine: Machine, nvim: Neovim): Promise<Row> {
  const spawned = spawnedPerTurn(machine, 'claude')
  await spawned.turn('warm up')
  await nvim.command('VibingChat')
  await nvim.turn('warm up')
  let round = 0
  const script = () => {
    machine.model.on(`round ${++round}.`, `Answer ${round}!`)
    return [`round ${round}.`, `Answer ${round}!`]
  }
  const samples = await interleave(
    9,
    async () => {
      const [prompt, answer] = script()
      await nvim.keys(`GA${prompt}<Esc>`)
      await after(300)
      const took = await timed(() => Promise.all([onScreen(nvim, answer), nvim.api.input('<CR>')]))
      await nvim.until(`not require('vibing').statusline():find('responding')`)
      return took
    },
    async () => (await spawned.turn(script()[0])).firstText,
  )
  return {
    work: 'Neovim: send to first text on screen',
    baseline: '`claude -p --resume` to its first text',
    target: faster(5),
    ...samples,
  }
}

function chatOf(lines: number): string {
  const exchange = (at: number) =>
    `## User <!-- 2026-01-01 10:00:00 -->\n\nQuestion ${at} about \`code\`?\n\n## Assistant <!-- 2026-01-01 10:00:01 -->\n\n` +
    `Here is **one** way, with [a link](https://example.com):\n\n- first *point*\n- second point\n\n` +
    `\`\`\`lua\nlocal function step_${at}(n)\n  return n + ${at}\nend\n\`\`\`\n\n⏺ Read(src/a.ts)\n  ⎿  1 line\n\n`
  const exchanges = Array.from({ length: lines / 20 }, (_, at) => exchange(at))
  return `---\nvibing.nvim: true\nsession_id: ~\n---\n\n# Vibing Chat\n\n---\n\n${exchanges.join('')}## User <!-- unsent -->\n\n\n`
}

async function streamRows(
  machine: Machine,
  nvim: Neovim,
  lines: number,
  inEmpty: number[] = [],
): Promise<Row[]> {
  const path = `.vibing/chat/lines-${lines}.md`
  machine.write(path, chatOf(lines))
  await nvim.command('silent %bwipeout! | set number')
  const opening = await timed(() =>
    Promise.all([onScreen(nvim, 'unsent'), nvim.keys(`:VibingChat ${path}<CR>`)]),
  )
  await nvim.turn('warm up')

  const lags: Promise<number>[] = []
  const delta = (at: number) => [
    () => after(10),
    () => {
      lags.push(timed(() => onScreen(nvim, `w${at}_`)))
      return `w${at}_${at % 40 === 39 ? '\n\n' : at % 8 === 7 ? '\n' : ' '}`
    },
  ]
  machine.model.on(`stream ${lines}.`, say(...Array.from({ length: 200 }, (_, at) => delta(at)).flat()))
  // A timer that is late shows how long a key would have waited.
  await nvim.lua(`stall, watch = 0, vim.uv.new_timer()
    local last = vim.uv.hrtime()
    watch:start(1, 1, function()
      stall, last = math.max(stall, (vim.uv.hrtime() - last) / 1e6), vim.uv.hrtime()
    end)`)
  await nvim.turn(`stream ${lines}.`)
  const stall = await nvim.lua('watch:close() return stall')
  const where = lines === 0 ? 'an empty chat' : `a ${lines.toLocaleString('en')}-line chat`
  return [
    {
      work: `Neovim: delta to screen, in ${where}`,
      ours: await Promise.all(lags),
      baseline: 'an empty chat',
      theirs: inEmpty,
      target: and(promptAndFlat, 'no stall over 50 ms', stall < 50),
      note: `opened in ${Math.round(opening)} ms; longest stall while streaming ${Math.round(stall)} ms`,
    },
  ]
}

export async function neovimRows(): Promise<Row[]> {
  const machine = await Machine.create()
  await machine.vibeward('trust')
  const rows = [await setupRow(machine)]
  const nvim = await Neovim.start(machine)
  try {
    const first = await timed(() =>
      Promise.all([onScreen(nvim, 'vibing.nvim: true'), nvim.keys(':VibingChat<CR>')]),
    )
    rows.push(alone('Neovim: first `:VibingChat`, which starts the bridge', [first]))
    await nvim.turn('measure')
    const request = machine.model.last('measure')
    const own = await bytesAddedTo(machine, request)
    rows.push(alone('Our prompt and tools in each model request', [own], under(6000, 'bytes'), 'bytes'))
    rows.push(await firstTextRow(machine, nvim))
    const [empty] = await streamRows(machine, nvim, 0)
    return [...rows, ...(await streamRows(machine, nvim, 10_000, empty.ours))]
  } finally {
    await nvim.quit()
    await machine.dispose()
  }
}
