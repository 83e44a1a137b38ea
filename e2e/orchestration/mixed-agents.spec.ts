import { installAcpAgents } from '../support/acp-agents'
import { ChatDriver } from '../support/chat-driver'
import { callTools, chatTool, makeWorker, messageTo } from '../support/chat-tools'
import { expect } from '../support/fixtures'
import { test } from '../support/neovim'

test(
  'opencode leads a Copilot worker, which goes on in Neovim and is forked',
  { tag: '@slow' },
  async ({ machine, client, neovim }) => {
    const { model } = machine
    installAcpAgents(machine)
    const lead = await ChatDriver.create(client, 'opencode')
    const worker = await makeWorker(machine, lead, { agent: 'copilot' })
    model.on('Count the sheep', 'There are nine')
    await callTools(machine, lead, messageTo(worker, 'Count the sheep'))
    await worker.until(() => worker.text.includes('There are nine'))
    await worker.idle()

    expect(model.last('Count the sheep').raw).not.toContain('vibing-nvim-nvim_list_buffers')

    const nvim = await neovim()
    await nvim.command('edit src/greet.js')
    await nvim.command(`VibingChat ${worker.path}`)
    model.on('Read my buffer', chatTool('get_buffer', { bufnr: 1 }), chatTool('list_buffers', {}))
    await nvim.turn('Read my buffer')
    expect(model.last('Read my buffer').toolResults[0]).toContain('Helo')
    expect(model.last('Read my buffer').toolResults[1]).toContain('greet.js')

    const fork = await ChatDriver.open(client, (await worker.command('fork')).openChat)
    await fork.turn('And the goats?')
    expect(fork.text).toContain('Copilot cannot fork a session at this point')
    expect(model.last('And the goats?').raw).toContain('There are nine')
  },
)
