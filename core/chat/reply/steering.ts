/**
 * Whether a steering message ended this reply. No session point or file state was recorded there, so it cannot be
 * rewound to.
 */
export const wasSteered = (reply?: { outcome: string; sessionId?: string }) =>
  reply?.outcome === 'done' && !reply.sessionId
