/** Longer than the gap of a double tap, and too short to read the next item in. */
const gapMs = 300

/** For a key that acts on one item and brings up the next: a quick run of taps acts once. */
export function oncePerRunOfTaps(act: () => void): () => void {
  let lastTapAt = -Infinity
  return () => {
    const continues = performance.now() - lastTapAt < gapMs
    lastTapAt = performance.now()
    if (!continues) act()
  }
}
