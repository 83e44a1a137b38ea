import { stampOf } from './stamp'

const keptMs = 60_000

/**
 * Caches the result of `read` for each file until the file changes. An entry that is unused for a minute is dropped,
 * to keep an idle bridge small.
 */
export function fileViews<View>(read: (path: string) => View): (path: string) => View {
  const views = new Map<string, { stamp: string; view: View; expiry: NodeJS.Timeout }>()
  return (path) => {
    const stamp = stampOf(path)
    const known = views.get(path)
    const view = known?.stamp === stamp ? known.view : read(path)
    clearTimeout(known?.expiry)
    views.set(path, { stamp, view, expiry: setTimeout(() => views.delete(path), keptMs).unref() })
    return view
  }
}
