/** Whether a message cut into this reply. Neither the session nor the files were noted there, so it cannot be rewound to. */
export const wasSteered = (reply?: { outcome: string; sessionId?: string }) =>
  reply?.outcome === 'done' && !reply.sessionId
