import { expect, test } from 'vitest'
import { prefixesFor } from './decide'
import { prefixProblem } from './prefixes'
import { actionOn, bash, place, policyOf } from './test-project'
import type { Grant } from './types'

test.each([
  ['node --test a.js', 'node --test *'],
  ['node scripts/build.js --watch', 'node scripts/build.js *'],
  ['python3 -m pytest tests/a.py -x', 'python3 -m pytest *'],
  ['pytest tests/a.py', 'pytest *'],
  ['CI=1 npm test -- a.js 2>&1 | tail -5', 'npm test *'],
  ['npm run build && npx vitest run a', 'npm run build *', 'npx vitest *'],
  ['uv run python -m mypy src', 'uv run python -m mypy *'],
  ['timeout 60 cargo test parser', 'cargo test *'],
  ['git add src && git commit -m "Mend it"', 'git add *', 'git commit *'],
  ['gh pr view 12', 'gh pr view *'],
  ['pnpm --filter web test a.js', 'pnpm --filter web test *'],
  ['uv run --with rich pytest a.py', 'uv run --with rich pytest *'],
  ['npx -y vitest run', 'npx -y vitest *'],
  ['yarn workspace web test a.js', 'yarn workspace web test *'],
  ['docker compose exec web pytest a.py', 'docker compose exec web pytest *'],
  ['docker compose up -d', 'docker compose up *'],
  ['go test ./parser', 'go test *'],
  ['go run ./cmd/serve -v', 'go run ./cmd/serve *'],
  ['sqlite3 app.db .tables', 'sqlite3 app.db .tables'],
  ['mkdir -p out2', 'mkdir *'],
  ['node -e "console.log(1)"', 'node -e "console.log(1)"'],
  ['python3 -c pass', 'python3 -c pass'],
  ['rm -rf dist', 'rm -rf dist'],
  ['git push origin side', 'git push origin side'],
  ['git -C src commit', 'git -C src commit'],
])('%s is offered as %s', (command, ...prefixes) => {
  expect(prefixesFor(bash(command), policyOf({}), place)).toEqual(prefixes)
})

test.each([
  '*',
  'node *',
  '/usr/bin/python3.12 *',
  'node -e *',
  'node --require x *',
  'python -m *',
  'bash -c *',
  'bash +x *',
  'python /dev/stdin *',
  'psql shop *',
  'npm --prefix web *',
  'conda run -n base *',
  'docker run --rm alpine *',
  'ssh build *',
  'sh *',
  'npx *',
  'npx -y *',
  'npm exec *',
  'uv run python *',
  'env A=1 *',
  'timeout 5 node *',
  'xargs *',
  'n* test',
  'npm test*',
  '"node" *',
  'npm test; node *',
  ' ',
])('%j is refused', (prefix) => expect(prefixProblem(prefix)).toBeDefined())

test('a kept prefix allows its commands, and lifts nothing else', () => {
  const grants = ['node --test *', 'cp *', 'make all'].map((subject): Grant => ({
    action: 'allow',
    tool: 'Bash',
    subject,
    isPrefix: true,
  }))
  const actions = {
    'node --test b.js | tail': 'allow',
    'make all': 'allow',
    'make all install': 'ask',
    'node b.js': 'ask',
    'node --test b.js; touch x': 'ask',
    'node --test b.js > x': 'ask',
    'node --test slow.js': 'ask',
    'cp .env x': 'ask',
    'cp x .envrc': 'ask',
  }
  for (const [command, action] of Object.entries(actions))
    expect(actionOn(command, { grants, ask: ['Bash(node --test slow.js)'] }), command).toBe(action)
})
