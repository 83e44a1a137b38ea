import type { Catalog, Prompt, TurnSettings } from '../backend'
import { noSandbox, type Thread } from './open-thread'
import { profileName } from './profile'

const effortsOf = (model: Thread['models'][number]) =>
  model.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort)

export function catalogOf({ models, defaultModel, skills }: Thread): Catalog {
  return {
    models: models.map((model) => ({
      id: model.model,
      name: model.displayName,
      efforts: effortsOf(model),
      isDefault: model.model === defaultModel,
    })),
    commands: [
      { name: 'compact', description: 'Summarise the conversation to free context' },
      ...skills.map(({ name, description }) => ({ name, description })),
    ],
    subagents: [],
  }
}

/** As under plain `codex`, unless the person turned it off. A profile that they wrote holds even then. */
export const usesSandbox = ({ profile, mayLeaveSandbox, wantsSandbox }: Thread, { mode }: TurnSettings) =>
  mode === 'auto' || (wantsSandbox && mode !== 'bypassPermissions') || profile.isChanged || !mayLeaveSandbox

/** Codex keeps each of these for later turns. */
export function turnParams(
  thread: Thread,
  settings: TurnSettings,
  instructions: string,
): Record<string, unknown> {
  const { mode, effort, model = thread.defaultModel } = settings
  // Codex would pass any word on to the provider.
  const [efforts] = thread.models.filter((listed) => listed.model === model).map(effortsOf)
  if (effort && efforts?.length && !efforts.includes(effort))
    throw new Error(`${model} has no effort "${effort}". Choose from: ${efforts.join(', ')}.`)

  return {
    // Under `untrusted` every command comes to us, and one that would leave the sandbox looks like any other.
    // Under `on-request` only those do, and the hook alone judges the rest.
    approvalPolicy: usesSandbox(thread, settings) ? 'on-request' : 'untrusted',
    approvalsReviewer: mode === 'auto' ? 'auto_review' : 'user',
    permissions: usesSandbox(thread, settings) ? profileName : noSandbox,
    summary: thread.person.model_reasoning_summary ?? 'auto',
    collaborationMode: {
      mode: mode === 'plan' ? 'plan' : 'default',
      settings: {
        model,
        reasoning_effort: effort ?? thread.person.model_reasoning_effort ?? null,
        developer_instructions: null,
      },
    },
    // Unlike `developerInstructions`, this reaches a resumed thread, and only if it has changed.
    additionalContext: {
      vibeward_instructions: {
        kind: 'application',
        value: `These replace any earlier instructions under this tag.\n\n${instructions || 'There are none.'}`,
      },
    },
  }
}

export function inputOf({ text, typed, imagePaths }: Prompt, { skills }: Thread): object[] {
  const [, command] = (typed && /^\/(\S+)/.exec(text)) || []
  const skill = skills.find(({ name }) => name === command)
  return [
    ...imagePaths.map((path) => ({ type: 'localImage', path })),
    { type: 'text', text },
    ...(skill ? [{ type: 'skill', name: skill.name, path: skill.path }] : []),
  ]
}
