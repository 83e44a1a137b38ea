import { z } from 'zod'

/** The argument of a command that a button sends. */
export function jsonArgument<Argument>(schema: z.ZodType<Argument>, argument: string): Argument {
  try {
    return schema.parse(JSON.parse(argument))
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : 'It must be JSON.'
    throw new Error(`This command's argument was not understood. ${cause}`, { cause: error })
  }
}
