import address from '@mermaid-js/tiny/dist/mermaid.tiny.js?url'
import { oneAtATime } from '#core/protocol/one-at-a-time'

interface Mermaid {
  initialize(config: object): void
  render(id: string, source: string): Promise<{ svg: string }>
}

const longestSource = 20_000
const inOrder = oneAtATime()
let loading: Promise<Mermaid> | undefined
let drawings = 0

/** The package is one finished script, which the build copies as it is. */
function load(): Promise<Mermaid> {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement('script'), { src: address })
    script.addEventListener('load', () => resolve((window as unknown as { mermaid: Mermaid }).mermaid))
    script.addEventListener('error', () => {
      loading = undefined
      reject(new Error('Drawing needs the bridge.'))
    })
    document.head.append(script)
  })
}

export async function drawMermaid(source: string, isDark: boolean) {
  if (source.length > longestSource)
    throw new Error(`It has over ${longestSource.toLocaleString()} characters.`)
  // Mermaid lays a diagram out in the page, where these would be fetched.
  if (/\bimg["']?\s*:|url\s*\(|@import/i.test(source)) throw new Error('It would load a picture.')
  const mermaid = await (loading ??= load())
  return inOrder(async () => {
    const fixed = {
      startOnLoad: false,
      securityLevel: 'strict',
      suppressErrorRendering: true,
      htmlLabels: false,
      // A picture cannot use the page's own font.
      fontFamily: 'system-ui, sans-serif',
      themeCSS: '',
      maxEdges: 300,
    }
    // What `secure` names, a diagram's own settings cannot change.
    mermaid.initialize({
      ...fixed,
      secure: ['secure', ...Object.keys(fixed)],
      theme: isDark ? 'dark' : 'neutral',
    })
    const { svg } = await mermaid.render(`mermaid-${++drawings}`, source)
    // It comes as HTML, and a picture must be XML.
    const drawn = new DOMParser().parseFromString(svg, 'text/html').querySelector('svg')!
    const { width, height } = drawn.viewBox.baseVal
    return {
      src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawn))}`,
      width,
      height,
    }
  })
}
