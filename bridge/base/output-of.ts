import { execFile, type ExecFileOptions } from 'node:child_process'
import { promisify } from 'node:util'

/** What a program prints. Its input is closed after `input`, so it cannot wait for an answer. */
export async function outputOf(
  program: string,
  args: string[],
  options: ExecFileOptions,
  input = '',
): Promise<string> {
  const running = promisify(execFile)(program, args, { ...options, encoding: 'utf8' })
  running.child.stdin?.on('error', () => {}).end(input)
  return (await running).stdout
}
