import type { ExecFileException } from 'node:child_process'
import { z } from 'zod'
import { orUndefined } from '#core/text/or-undefined'
import { outputOf } from '../../base/output-of'
import type { OneShot } from '../backend'
import { installedVersionProblem } from '../versions'
import { requirement } from './arguments'
import { explainFailure } from './messages'
import { withoutDeclinedKey } from './payer'

const Result = z.object({ result: z.string().default(''), is_error: z.boolean() })

export async function answerOnce(request: OneShot): Promise<string> {
  const { executable, cwd, environment, model, effort, instructions, text, signal } = request
  const args = [
    ...'-p --output-format json --strict-mcp-config --disable-slash-commands --no-session-persistence'.split(
      ' ',
    ),
    // The person's settings may hold their login; the project's are not wanted.
    '--setting-sources=user',
    '--settings={"disableAllHooks":true}',
    '--tools=',
    `--system-prompt=${instructions}`,
    `--effort=${effort}`,
    ...(model ? [`--model=${model}`] : []),
  ]
  // Otherwise an `@path` in the text would attach that file.
  const env = { ...withoutDeclinedKey(environment), CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' }
  // A refusal comes with an exit code other than 0, and is printed like an answer.
  const ran: Partial<ExecFileException> = await outputOf(
    executable,
    args,
    { cwd, env, signal, maxBuffer: 2 ** 26 },
    text,
  ).then(
    (stdout) => ({ stdout }),
    (error: ExecFileException) => error,
  )
  const answer = orUndefined(() => Result.parse(JSON.parse(String(ran.stdout))))
  if (answer?.is_error) throw new Error(explainFailure(answer.result))
  if (answer) return answer.result.trim()
  const failure = `Claude Code gave no answer: ${String(ran.stderr ?? '').trim() || (ran.signal ?? ran.code)}`
  throw new Error((await installedVersionProblem(requirement, request)) ?? failure)
}
