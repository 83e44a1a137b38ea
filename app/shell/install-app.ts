import { createSignal } from 'solid-js'

/** Has the browser keep the app for use without the bridge. Gives the way to update, once a new version waits. */
export function installApp(): () => (() => void) | undefined {
  const [update, setUpdate] = createSignal<() => void>()
  async function register(): Promise<void> {
    const worker = new (await import('workbox-window')).Workbox('/sw.js')
    worker.addEventListener('waiting', () => {
      navigator.serviceWorker.addEventListener('controllerchange', () => location.reload())
      setUpdate(() => () => worker.messageSkipWaiting())
    })
    await worker.register({ immediate: true })
  }
  // Some private windows have no service workers. The app then needs the bridge to open.
  register().catch(() => {})
  return update
}
