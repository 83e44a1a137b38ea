import { setTimeout as after } from 'node:timers/promises'
import { AppClient } from '../support/app-client'
import { Machine } from '../support/machine'
import { putRecords } from '../support/map-records'
import { Neovim } from '../support/neovim'
import { forbids, mapped } from '../support/rules'
import { say, use } from '../support/script'
import { spawnedPerTurn } from './bare-agents'
import { alone, onScreen } from './neovim'
import { interleave, timed, type Row } from './row'
import { faster, under } from './targets'

const lines = (line: (at: number) => string) =>
  Array.from({ length: 5000 }, (_, at) => `${line(at)}\n`).join('')

/** The longest that a key would have waited, from opening the file until its marks are drawn. */
async function stallRow(nvim: Neovim, file: string, what: string, isDrawn: string): Promise<Row> {
  const ours = []
  for (let round = 0; round < 7; round++) {
    await nvim.command('silent %bwipeout!')
    await nvim.command(`edit ${file}`)
    await nvim.lua(`stall, watch = 0, vim.uv.new_timer()
      local last = vim.uv.hrtime()
      watch:start(1, 1, function()
        stall, last = math.max(stall, (vim.uv.hrtime() - last) / 1e6), vim.uv.hrtime()
      end)`)
    await nvim.until(isDrawn)
    ours.push(await nvim.lua('watch:close() return stall'))
  }
  return alone(`Neovim: longest stall on opening a file with 500 ${what}`, ours, under(20))
}

/** Each round is a buffer's first edit, with a second and a half to type the prompt. */
async function editRow(machine: Machine, nvim: Neovim): Promise<Row> {
  const spawned = spawnedPerTurn(machine, 'claude')
  let round = 0
  async function untilModel(start: (prompt: string) => Promise<unknown>, isDone: () => Promise<unknown>) {
    const prompt = `round ${++round}.`
    let [startedAt, took] = [0, 0]
    machine.model.on(
      prompt,
      say(() => ((took = performance.now() - startedAt), 'Edited.')),
    )
    startedAt = performance.now()
    await start(prompt)
    await isDone()
    return took
  }
  const samples = await interleave(
    3,
    async () => {
      machine.write(`edit-${round}.txt`, 'one\n')
      await nvim.command(`edit edit-${round}.txt`)
      await nvim.api.input('V:VibingEdit ')
      await after(1500)
      return untilModel(
        (prompt) => nvim.keys(`${prompt}<CR>`),
        () => nvim.notified('Edited.'),
      )
    },
    () =>
      untilModel(
        (prompt) => spawned.turn(prompt),
        async () => {},
      ),
  )
  return {
    work: "Neovim: a buffer's first `:VibingEdit` to the model",
    baseline: '`claude -p`',
    target: faster(2),
    ...samples,
  }
}

async function pickerRow(machine: Machine, nvim: Neovim): Promise<Row> {
  for (let at = 0; at < 2000; at++)
    machine.write(
      `.vibing/chat/${at}.md`,
      `---\nvibing.nvim: true\n---\n\n## User <!-- 2026-01-01 10:00:00 -->\n\nQuestion ${at}\n`,
    )
  await nvim.lua(
    `vim.ui.select = function(items, options, choose) vim.api.nvim_echo({ { #items > 1999 and 'listed ' .. round or '' } }, false, {}) choose() end`,
  )
  const ours = []
  for (let round = 0; round < 9; round++) {
    await nvim.lua(`round = ${round}`)
    ours.push(
      await timed(() => Promise.all([onScreen(nvim, `listed ${round}`), nvim.keys(':VibingChats<CR>')])),
    )
  }
  return {
    ...alone('Neovim: `:VibingChats` over 2,000 chats', ours, under(50)),
    note: `The first time: ${Math.round(ours[0])} ms`,
  }
}

export async function neovimCodeRows(): Promise<Row[]> {
  const machine = await Machine.create()
  const changed = lines((at) => `line ${at}${at % 10 ? '' : ' changed'}`)
  machine.write(
    'hunks.txt',
    lines((at) => `line ${at}`),
  )
  machine.write(
    'broken.txt',
    lines((at) => (at % 10 ? `line ${at}` : 'TODO')),
  )
  machine.commit('Begin')
  await machine.vibeward('trust')
  const client = await AppClient.pair(await machine.startBridge())
  await putRecords(client, mapped('Finished', 'Finish it.', ['broken.txt'], forbids('text', 'TODO')))
  const nvim = await Neovim.start(machine)
  try {
    const file_path = `${machine.project}/hunks.txt`
    machine.model.on(
      'rewrite',
      use('Read', { file_path }),
      use('Write', { file_path, content: changed }),
      'Done.',
    )
    await nvim.command('VibingChat')
    await nvim.turn('rewrite')
    return [
      await stallRow(
        nvim,
        'hunks.txt',
        'hunks',
        `#vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('vibing_hunks'), 0, -1, {}) == 500`,
      ),
      await stallRow(nvim, 'broken.txt', 'violations', '#vim.diagnostic.get(0) == 500'),
      await editRow(machine, nvim),
      await pickerRow(machine, nvim),
    ]
  } finally {
    await nvim.quit()
    await machine.dispose()
  }
}
