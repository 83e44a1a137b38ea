import ShieldPlus from 'virtual:icons/shield-plus'
import { createSignal, lazy, Show } from 'solid-js'
import type { Correction } from '#core/rules/drafts/corrections'
import type { Clipping } from '#core/rules/origin'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { toast } from '../ui/toast'

const NodeSheet = lazy(() => import('./NodeSheet'))

/** Opens the rule sheet, filled in from something that the person put right. */
export function MakeRule(props: { chatId: string; correction: Correction }) {
  const { chats } = useServices()
  const [clipping, setClipping] = createSignal<Clipping>()

  async function open(): Promise<void> {
    const { ruleFrom } = await import('#core/rules/drafts/corrections')
    setClipping({ projectId: chats.byId[props.chatId]?.projectId ?? '', ...ruleFrom(props.correction) })
  }

  return (
    <>
      <Button variant="quiet" icon={ShieldPlus} onClick={open}>
        Make this a rule
      </Button>
      <Show when={clipping()} keyed>
        {(start) => (
          <NodeSheet
            projectId={start.projectId}
            nodeId={undefined}
            clipping={start}
            onSaved={() => toast('The rule is in the spec map.')}
            onClose={() => setClipping()}
          />
        )}
      </Show>
    </>
  )
}
