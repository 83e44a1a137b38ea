import { acpOnly } from './acp-only'
import { claudeOnly } from './claude-only'
import { codexOnly } from './codex-only'
import { faultContract } from './faults'
import { permissionContract } from './permissions'
import { sessionContract } from './sessions'
import { streamContract } from './streams'
import { turnContract } from './turns'
import { acpAgents, installAcpAgents } from '../support/acp-agents'
import { test } from '../support/fixtures'

// What every backend must do, tried on its real CLI.

for (const [agent, particulars] of Object.entries({ claude: claudeOnly, codex: codexOnly })) {
  test.describe(agent, () => {
    turnContract(agent)
    streamContract(agent)
    permissionContract(agent)
    sessionContract(agent)
    faultContract(agent)
    particulars()
  })
}

for (const agent of acpAgents) {
  test.describe(agent, () => {
    test.beforeEach(({ machine }) => installAcpAgents(machine))
    acpOnly(agent)
    test.describe('contract', { tag: '@slow' }, () => {
      turnContract(agent)
      streamContract(agent)
      permissionContract(agent)
      sessionContract(agent)
      faultContract(agent)
    })
  })
}
