import { sessionContract } from '../backends/sessions'
import { streamContract } from '../backends/streams'
import { acpAgents, installAcpAgents } from '../support/acp-agents'
import { test } from '../support/fixtures'

// The rest of the backend contract.

for (const agent of acpAgents) {
  test.describe(agent, () => {
    test.beforeEach(({ machine }) => installAcpAgents(machine))
    streamContract(agent)
    sessionContract(agent)
  })
}
