import { lazy } from 'solid-js'
import type { Clipping } from '#core/rules/origin'
import { createDialogSlot } from '../ui/dialog-slot'

export const NodeSheet = lazy(() => import('./NodeSheet'))

/** Gives a function that opens the sheet for a new rule, filled in from a clipping. */
export function createClippingSheet(onSaved: (id: string, projectId: string) => void) {
  const show = createDialogSlot()
  return (clipping: Clipping) => {
    const { projectId } = clipping
    show((close) => (
      <NodeSheet
        projectId={projectId}
        clipping={clipping}
        onSaved={(id) => onSaved(id, projectId)}
        onClose={close}
      />
    ))
  }
}
