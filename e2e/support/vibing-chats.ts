import { existsSync, readdirSync, readFileSync } from 'node:fs'

const chat = (fields: string, body: string, preamble = '') => `---
vibing.nvim: true
${fields}
created_at: 2026-11-03T08:15:00
working_dir: .
agent: claude
model: opus
permission_mode: acceptEdits
permissions_allow:
  - Read
  - StructuredOutput
---

# Vibing Chat
${preamble}
---
${body}`

const session = 'session_id: 0b9d1c52-6a3e-4f17-8c40-2d5e7a91b6f3'
const exchange = (message: string, reply: string) =>
  `\n## User <!-- 2026-11-03 08:15:20 -->\n\n${message}\n\n## Assistant\n${reply}`
const unsent = (draft = '') => `\n## User <!-- unsent -->\n\n${draft}\n`

/** Written by hand, in the format of vibing.nvim. */
export const vibingChats = {
  'empty.md': chat('session_id: ~', unsent()),
  'edited.md': chat(
    session,
    exchange(
      'Round prices to cents.',
      `⏺ Read(/srv/shop/price.js)
  ⎿  1\texport const price = (net) =>
     2\t  net * 1.2
⏺ Edit(/srv/shop/price.js)
  ⎿  Updated.
Prices are rounded now.

### Modified Files

price.js

<!-- patch: /srv/shop/.vibing/patches/20261103_081530_4c1e0a.patch -->
`,
    ) + unsent('値段 👍'),
  ),
  'failed.md': chat(
    session,
    exchange('Add a discount.', '**Error:** API Error: 529 overloaded\n') + unsent(),
    '\n## summary\n\n### Open\n\n- Discounts.\n\n',
  ),
  'asking.md': chat(
    `${session}\npermissions_ask:\n  - Bash`,
    exchange('What has changed?', '') +
      unsent(`
⚠️  Tool approval required

Tool: Bash
Command: git status --short

1. allow_once - Allow this execution only
2. deny_once - Deny this execution only
3. allow_for_session - Allow for this session
4. deny_for_session - Deny for this session

Please select and press <CR> to send.
`),
  ),
}

const folder = new URL('../../../shared/samples/chats/', import.meta.url)

/** What vibing.nvim itself wrote, by file name. Empty unless those samples lie beside the checkout. */
export const sampleChats: Record<string, string> = Object.fromEntries(
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name !== 'README.md')
    .map((name) => [name, readFileSync(new URL(name, folder), 'utf8')]),
)
