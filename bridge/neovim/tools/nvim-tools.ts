import { z } from 'zod'
import { askQuestions, whileResponding } from '../../chats/questions'
import { bufferTools } from './nvim-buffers'
import type { NvimContext } from './nvim-context'
import { dapTools } from './nvim-dap'
import { lspTools } from './nvim-lsp'
import { markTools } from './nvim-marks'
import { windowTools } from './nvim-windows'
import { defineTool, type Tool } from '../../mcp/tool'

const question = z.object({
  question: z.string(),
  multiSelect: z.boolean().optional(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })).min(1),
})

const askUserQuestion = defineTool(
  'nvim_ask_user_question',
  'Ask the user multiple-choice questions in this chat, and wait for the answers.',
  { questions: z.array(question).min(1) },
  async ({ questions }, { chat }: NvimContext) => {
    const answers = await whileResponding(chat, (signal) => askQuestions(chat, questions, signal))
    if (!answers) throw new Error('The user did not answer.')
    return questions.map((asked, at) => `${asked.question} ${answers[at] || 'No answer'}`).join('\n')
  },
)

const listInstances = defineTool(
  'nvim_list_instances',
  'The attached Neovims. The other tools reach the one marked current.',
  {},
  (_, { chat, editors }: NvimContext) =>
    JSON.stringify(
      editors.in(chat.projectId).map((editor) => ({
        pid: editor.greeting.pid,
        cwd: editor.cwd,
        started_at: editor.attachedAt,
        current: editor === editors.of(chat),
      })),
    ),
)

export const nvimTools: Tool<NvimContext>[] = [
  ...bufferTools,
  ...windowTools,
  ...markTools,
  ...lspTools,
  ...dapTools,
  listInstances,
  askUserQuestion,
]

/** Those that also work on chats, with no Neovim. */
export const toolsWithoutEditor = nvimTools.filter(({ name }) =>
  ['nvim_get_buffer', 'nvim_set_buffer', askUserQuestion.name].includes(name),
)
