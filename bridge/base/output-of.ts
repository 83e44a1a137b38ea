import { execFile, type ExecFileOptions } from 'node:child_process'
import { promisify } from 'node:util'

/** What a program prints. Its input is closed, so it cannot wait for an answer. */
export async function outputOf(program: string, args: string[], options: ExecFileOptions): Promise<string> {
  const running = promisify(execFile)(program, args, { ...options, encoding: 'utf8' })
  running.child.stdin?.end()
  return (await running).stdout
}
