import { z } from 'zod'

export interface Tool<Context> {
  name: string
  description: string
  params: z.ZodObject
  /** Answers in text. What it throws reaches the model as the tool's error. */
  run(args: unknown, context: Context): string | Promise<string>
}

export function defineTool<Context, Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (args: z.output<z.ZodObject<Shape>>, context: Context) => string | Promise<string>,
): Tool<Context> {
  const params = z.object(shape)
  return {
    name,
    description,
    params,
    run(args, context) {
      // Some models write null for an argument that they mean to leave out.
      const given = Object.entries(args ?? {}).filter(([, value]) => value !== null)
      const parsed = params.safeParse(Object.fromEntries(given))
      if (!parsed.success) throw new Error(`${name} was called wrongly.\n${z.prettifyError(parsed.error)}`)
      return run(parsed.data, context)
    },
  }
}

/** The same tools for a caller from which their context can be made. */
export function toolsFor<Caller, Context>(
  tools: Tool<Context>[],
  contextOf: (caller: Caller) => Context,
): Tool<Caller>[] {
  return tools.map((tool) => ({ ...tool, run: (args, caller) => tool.run(args, contextOf(caller)) }))
}

/** Tools bound to their caller, ready to be served over any transport. */
export interface ToolServer {
  name: string
  /** The agent looks these tools up when it needs them, instead of getting them with every request. */
  onDemand: boolean
  tools: Pick<Tool<never>, 'name' | 'description' | 'params'>[]
  call(name: string, args: unknown): Promise<string>
}

export function bindTools<Context>(
  server: Pick<ToolServer, 'name' | 'onDemand'>,
  tools: Tool<Context>[],
  context: () => Context | Promise<Context>,
): ToolServer {
  return {
    ...server,
    tools,
    async call(name, args) {
      const tool = tools.find((candidate) => candidate.name === name)
      if (!tool) throw new Error(`There is no tool named ${name}.`)
      return tool.run(args, await context())
    },
  }
}

export function inputSchemaOf({ params }: ToolServer['tools'][number]) {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(params, { io: 'input' })
  return { ...schema, type: 'object' as const }
}
