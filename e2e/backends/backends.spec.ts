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

const particulars = { claude: claudeOnly, codex: codexOnly, opencode: acpOnly, copilot: acpOnly }

for (const [agent, itsOwn] of Object.entries(particulars)) {
  test.describe(agent, () => {
    if (acpAgents.includes(agent)) test.beforeEach(({ machine }) => installAcpAgents(machine))
    turnContract(agent)
    streamContract(agent)
    permissionContract(agent)
    sessionContract(agent)
    faultContract(agent)
    itsOwn(agent)
  })
}
