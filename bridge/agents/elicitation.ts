import { z } from 'zod'
import type { Question } from '#core/chat/asks/asks'
import type { SessionHost } from './backend'

/** An MCP server's own request to the person: a form, a page to visit, or a yes or no. */
interface Elicitation {
  server: string
  message: string
  schema?: unknown
  url?: string
}

type Host = Pick<SessionHost, 'askQuestions' | 'event'>
type Elicited = { action: 'accept'; content: Record<string, unknown> } | { action: 'decline' | 'cancel' }

const [decline, leaveEmpty] = ['Decline this request', 'Leave empty']

const Titled = z.array(z.object({ const: z.string(), title: z.string().optional() })).optional()
const Choices = z.looseObject({
  enum: z.array(z.string()).optional(),
  enumNames: z.array(z.string()).optional(),
  oneOf: Titled,
  anyOf: Titled,
})
const Field = Choices.extend({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']).optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  items: Choices.optional(),
})
type Field = z.infer<typeof Field>
const Form = z.object({
  properties: z.record(z.string(), Field).default({}),
  required: z.array(z.string()).nullish(),
})

/** Puts it to the person as questions, again until the answers fit the form. */
export async function elicit(
  { server, message, schema, url }: Elicitation,
  host: Host,
  signal: AbortSignal,
): Promise<Elicited> {
  const form = Form.safeParse(schema ?? {}).data
  if (!form) {
    host.event({
      type: 'notice',
      text: `The MCP server ${server} asked "${message}" in a form that cannot be shown, and was declined.`,
    })
    return { action: 'decline' }
  }
  const ask = (questions: Question[]) => host.askQuestions(questions, signal)
  const opening = `The MCP server ${server} asks: ${message}`
  const fields = Object.entries(form.properties)
  if (fields.length === 0) {
    const agree = url ? 'I will open it' : 'Accept'
    const question = url ? `${opening} Open ${url}` : opening
    const given = await ask([{ question, options: [{ label: agree }, { label: decline }] }])
    if (!given) return { action: 'cancel' }
    return given[0]?.startsWith(agree) ? { action: 'accept', content: {} } : { action: 'decline' }
  }

  const content = new Map<string, unknown>()
  // One at a time: in Neovim, what is typed goes to every question that is open.
  for (const [name, field] of fields) {
    const isOptional = !form.required?.includes(name)
    const about = `${field.title ?? name}${field.description ? ` (${field.description})` : ''}:`
    const options = [...choicesOf(field).keys(), ...(isOptional ? [leaveEmpty] : []), decline].map(
      (label) => ({ label }),
    )
    for (let problem = ''; !content.has(name);) {
      const question = `${opening} ${problem}${about}`
      const [answer] = (await ask([{ question, options, multiSelect: field.type === 'array' }])) ?? []
      if (answer === undefined) return { action: 'cancel' }
      if (answer.includes(decline)) return { action: 'decline' }
      if (isOptional && (answer === '' || answer.startsWith(leaveEmpty))) break
      const read = z.fromJSONSchema(field as never).safeParse(valueOf(field, answer))
      if (read.success) content.set(name, read.data)
      else problem = `"${answer}" does not fit. ${read.error.issues[0]?.message}. `
    }
  }
  return { action: 'accept', content: Object.fromEntries(content) }
}

/** The values to choose from, by their labels. */
function choicesOf(field: Field): Map<string, unknown> {
  if (field.type === 'boolean') return new Map(Object.entries({ Yes: true, No: false }))
  const { enum: values, enumNames, oneOf, anyOf = oneOf } = field.items ?? field
  if (anyOf) return new Map(anyOf.map((choice) => [choice.title ?? choice.const, choice.const]))
  if (values) return new Map(values.map((value, at) => [enumNames?.[at] ?? value, value]))
  const isPlain = typeof field.default === 'string' || typeof field.default === 'number'
  return new Map(isPlain ? [[`${field.default as string}`, field.default]] : [])
}

function valueOf(field: Field, answer: string): unknown {
  const choices = choicesOf(field)
  // A label may itself hold the comma that joins them.
  if (field.type === 'array')
    return [...choices].flatMap(([label, value]) => (`, ${answer}, `.includes(`, ${label}, `) ? [value] : []))
  if (choices.has(answer)) return choices.get(answer)
  return (field.type === 'number' || field.type === 'integer') && answer.trim() ? Number(answer) : answer
}
