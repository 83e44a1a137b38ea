let hasAsked = false

/** Browsers allow the question only in answer to something the person did. */
export function askToNotify(): void {
  if (hasAsked || !('Notification' in window)) return
  hasAsked = true
  if (Notification.permission === 'default') void Notification.requestPermission()
}
