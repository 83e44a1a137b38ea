import { execFile } from 'node:child_process'
import { z } from 'zod'
import type { OneShot } from '../backend'
import { installedVersionProblem } from '../versions'
import { requirement } from './arguments'
import { explainFailure } from './messages'
import { withoutDeclinedKey } from './payer'

const Result = z.object({ result: z.string().default(''), is_error: z.boolean() })

export function answerOnce({
  executable,
  cwd,
  environment,
  model,
  effort,
  instructions,
  text,
  signal,
}: OneShot) {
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
  return new Promise<string>((resolve, reject) => {
    const child = execFile(
      executable,
      args,
      { cwd, env, signal, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => {
        try {
          const { result, is_error } = Result.parse(JSON.parse(stdout))
          if (is_error) reject(new Error(explainFailure(result)))
          else resolve(result.trim())
        } catch {
          const failure = `Claude Code gave no answer: ${stderr.trim() || (error?.signal ?? error?.code)}`
          void installedVersionProblem(requirement, { executable, environment }).then((tooOld) =>
            reject(new Error(tooOld ?? failure)),
          )
        }
      },
    )
    child.stdin?.on('error', () => {}).end(text)
  })
}
