import type { SessionConfigOption } from '@agentclientprotocol/sdk/unstable'
import type { ModelChoice } from '#core/protocol/chat-calls'
import { messageOf } from '#core/text/message-of'
import type { TurnSettings } from '../backend'

type Setter = (configId: string, value: string) => Promise<{ configOptions: SessionConfigOption[] }>

const choicesOf = (option: SessionConfigOption | undefined) =>
  option?.type === 'select'
    ? option.options.flatMap((each) => ('options' in each ? each.options : [each]))
    : []

/** A session's model, effort and other options. */
export class Options {
  /** What the agent had chosen before we chose otherwise, by category. */
  readonly #usual = new Map<string, unknown>()
  /** What was last asked for, by category. */
  readonly #asked = new Map<string, string | undefined>()

  constructor(
    private listed: SessionConfigOption[],
    private readonly setter: Setter,
  ) {}

  /** An agent lists only the efforts of the model in use. */
  get models(): ModelChoice[] {
    const efforts = this.#efforts
    return choicesOf(this.#of('model')).map(({ value, name }) => ({ id: value, name, efforts }))
  }

  async fix(values: Record<string, string> = {}): Promise<void> {
    for (const [id, value] of Object.entries(values)) {
      if (this.listed.some((option) => option.id === id && option.currentValue !== value))
        this.listed = (await this.setter(id, value)).configOptions
    }
  }

  /** Throws for a model that cannot be set, since another one may be another provider's. Gives a notice, if any. */
  async apply({ model, effort }: TurnSettings): Promise<string | undefined> {
    const isNewModel = this.#asked.get('model') !== model
    await this.#choose('model', model).catch((error: unknown) => {
      throw new Error(`The model ${model} cannot be used. Choose another with /model. (${messageOf(error)})`)
    })
    if (isNewModel) {
      this.#usual.delete('thought_level')
      this.#asked.delete('thought_level')
    }
    if (effort === undefined || this.#efforts.includes(effort)) {
      await this.#choose('thought_level', effort)
      return undefined
    }
    const isNews = this.#asked.get('thought_level') !== effort
    this.#asked.set('thought_level', effort)
    return isNews ? `This model has no effort "${effort}", so it was left as it is.` : undefined
  }

  get #efforts(): string[] {
    return choicesOf(this.#of('thought_level')).map(({ value }) => value)
  }

  #of(category: string): SessionConfigOption | undefined {
    return this.listed.find((option) => option.category === category)
  }

  async #choose(category: string, asked: string | undefined): Promise<void> {
    if (this.#asked.get(category) === asked) return
    const option = this.#of(category)
    if (!this.#usual.has(category)) this.#usual.set(category, option?.currentValue)
    const value = asked ?? this.#usual.get(category)
    if (typeof value === 'string' && value !== option?.currentValue)
      this.listed = (await this.setter(option?.id ?? category, value)).configOptions
    this.#asked.set(category, asked)
  }
}
