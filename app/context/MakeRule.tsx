import ShieldPlus from 'virtual:icons/shield-plus'
import type { Correction } from '#core/rules/drafts/corrections'
import { useServices } from '../services'
import { Button } from '../ui/Button'
import { toast } from '../ui/toast'
import { createClippingSheet } from './open-node-sheet'

/** Opens the rule sheet, filled in from something that the person put right. */
export function MakeRule(props: { chatId: string; correction: Correction }) {
  const { chats } = useServices()
  const openSheet = createClippingSheet(() => toast('The rule is in the spec map.'))

  async function open(): Promise<void> {
    const { ruleFrom } = await import('#core/rules/drafts/corrections')
    openSheet({ projectId: chats.byId[props.chatId]?.projectId ?? '', ...ruleFrom(props.correction) })
  }

  return (
    <Button variant="quiet" icon={ShieldPlus} onClick={open}>
      Make this a rule
    </Button>
  )
}
