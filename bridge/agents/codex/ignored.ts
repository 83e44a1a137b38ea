const words = (text: string) => text.trim().split(/\s+/)

/** What Codex publishes and we leave unread. It is asked not to send these. */
export const ignoredNotifications = [
  // Other messages say as much.
  ...words(`
    autoApprovalReview/strictReviewRequired item/autoApprovalReview/started
    item/commandExecution/terminalInteraction item/fileChange/outputDelta item/fileChange/patchUpdated
    item/plan/delta rawResponse/completed rawResponseItem/completed thread/compacted thread/settings/updated
    thread/started thread/status/changed turn/diff/updated`),
  // They follow requests that we never make.
  ...words(`
    account/gatewayOAuth/changed account/login/completed command/exec/outputDelta
    externalAgentConfig/import/completed externalAgentConfig/import/progress fs/changed
    fuzzyFileSearch/sessionCompleted fuzzyFileSearch/sessionUpdated mcpServer/event/stream/notification
    mcpServer/oauthLogin/completed process/exited process/outputDelta thread/realtime/closed
    thread/realtime/error thread/realtime/item/completed thread/realtime/item/started
    thread/realtime/item/transcript/delta thread/realtime/itemAdded thread/realtime/outputAudio/delta
    thread/realtime/sdp thread/realtime/started thread/realtime/transcript/delta
    thread/realtime/transcript/done thread/sample/textDelta thread/search/partial
    windows/worldWritableWarning windowsSandbox/setupCompleted`),
  // Nothing that a chat shows.
  ...words(`
    account/updated app/list/updated deprecationNotice model/safetyBuffering/updated model/verification
    modelProvider/authRecoveryCompleted modelProvider/authRecoveryStarted project/changed
    remoteControl/status/changed skills/changed thread/archived thread/attachment/updated thread/closed
    thread/deleted thread/environment/connected thread/environment/disconnected thread/goal/cleared
    thread/goal/updated thread/name/updated thread/prediction/updated thread/project/updated
    thread/queue/changed thread/readState/changed thread/reverted thread/section/changed thread/unarchived
    turn/moderationMetadata`),
]
