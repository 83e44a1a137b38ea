import { chatCalls, type ChatEvents } from './chat-calls'
import { contextCalls } from './context-calls'
import { copilotCalls } from './copilot-calls'
import { healthCalls } from './health-calls'
import { historyCalls, type HistoryEvents } from './history-calls'
import { importCalls, type ImportEvents } from './import-calls'
import { mapCalls, type MapEvents } from './map-calls'
import { neovimCalls, type NeovimEvents } from './neovim-calls'
import { projectCalls, type ProjectEvents } from './project-calls'
import { reviewCalls, type ReviewEvents } from './review-calls'
import { ruleCalls, type RuleEvents } from './rule-calls'
import { pairingCalls, settingsCalls, type SettingsEvents } from './settings-calls'
import { shippingCalls } from './shipping-calls'
import { ticketCalls, type TicketEvents } from './ticket-calls'
import { topologyCalls, type TopologyEvents } from './topology-calls'
import { worktreeCalls } from './worktree-calls'
import { undoCalls, type UndoEvents } from './undo-calls'

/** Everything a paired browser may ask. */
export const appCalls = {
  ...projectCalls,
  ...settingsCalls,
  ...pairingCalls,
  ...healthCalls,
  ...mapCalls,
  ...chatCalls,
  ...contextCalls,
  ...historyCalls,
  ...undoCalls,
  ...ticketCalls,
  ...worktreeCalls,
  ...shippingCalls,
  ...neovimCalls,
  ...topologyCalls,
  ...importCalls,
  ...copilotCalls,
  ...reviewCalls,
  ...ruleCalls,
}

export type AppCalls = typeof appCalls

/** Everything the bridge tells browsers unasked. */
export interface AppEvents
  extends
    ChatEvents,
    HistoryEvents,
    UndoEvents,
    ImportEvents,
    MapEvents,
    NeovimEvents,
    ProjectEvents,
    ReviewEvents,
    RuleEvents,
    SettingsEvents,
    TicketEvents,
    TopologyEvents {}
