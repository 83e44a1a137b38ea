import type { CommandResult } from '#core/protocol/chat-calls'
import type { Consent } from '#core/protocol/undo-calls'
import { someOf } from '#core/text/lists'
import { nameOfHead } from '../../../git/calls/head'
import { filesIn } from '../wording'
import type { Switch } from './branch'
import type { RevertJob } from './turn-jobs'

export interface RevertQuestion {
  about: string
  answers: { label: string; consent: Consent }[]
}

/** What the person must say before these jobs run, if anything. */
export function questionOn(
  jobs: RevertJob[],
  back: Switch | undefined,
  given: Consent,
): RevertQuestion | undefined {
  const files = [...new Set(jobs.map(({ file }) => file))]
  const doubted = new Set(jobs.flatMap(({ file, isFromCommand }) => (isFromCommand ? file : [])))
  const doubt = `Changed while a command ran, by it or by you: ${someOf([...doubted])}.`
  const moved = jobs.find(({ isMovedIn }) => isMovedIn)?.file
  if (moved && !given.moved)
    return {
      about: `${moved} was moved here, and may be the only copy. Reverting deletes that copy.`,
      answers: [{ label: `Revert ${moved} anyway`, consent: { moved: 'revert' } }],
    }
  if (back && !given.branch) {
    const [now, then] = [nameOfHead(back.from), nameOfHead(back.to)]
    const reverting = `and revert ${filesIn(files)}`
    return {
      about: `The branch moved from ${then} to ${now}.${doubted.size > 0 ? ` ${doubt}` : ''}`,
      answers: [
        { label: `Go back to ${then}, ${reverting}`, consent: { branch: 'back', commands: 'revert' } },
        { label: `Stay on ${now}, ${reverting} there`, consent: { branch: 'stay', commands: 'revert' } },
      ],
    }
  }
  if (doubted.size === 0 || given.commands) return undefined
  const named = files.filter((file) => !doubted.has(file))
  const answers: RevertQuestion['answers'] = [
    { label: `Revert ${files.length > 1 ? 'all ' : ''}${filesIn(files)}`, consent: { commands: 'revert' } },
  ]
  if (named.length > 0)
    answers.push({ label: `Revert only ${filesIn(named)}`, consent: { commands: 'leave' } })
  return { about: doubt, answers }
}

/** Each answer runs the command again, with the same argument and the consent. */
export function pickFor(
  { about, answers }: RevertQuestion,
  command: string,
  argument: object,
): CommandResult {
  const options = answers.map(({ label, consent }) => ({
    label,
    argument: JSON.stringify({ ...argument, ...consent }),
  }))
  return { pick: { title: 'What to revert', about, command, options } }
}
