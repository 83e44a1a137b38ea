import { createRequire } from 'node:module'
import type { Plugin } from 'vite'

type IconSet = { icons: Record<string, { body: string }> }

const prefix = 'virtual:icons/'
// Each shape of the set carries these. On the <svg> alone, a style sheet can change them.
const strokes = {
  fill: 'none',
  stroke: 'currentColor',
  'stroke-width': '2',
  'stroke-linecap': 'round',
  'stroke-linejoin': 'round',
}
const attributes = Object.entries(strokes).map(([name, value]) => ` ${name}="${value}"`)

/** Makes `virtual:icons/NAME` a component that draws Lucide's icon. Lucide's own package takes 100 MB. */
export function icons(): Plugin {
  const set = createRequire(import.meta.url)('@iconify-json/lucide/icons.json') as IconSet
  return {
    name: 'icons',
    resolveId: { filter: { id: new RegExp(`^${prefix}`) }, handler: (id) => `\0${id}` },
    load: {
      filter: { id: new RegExp(`^\0${prefix}`) },
      handler(id) {
        const name = id.slice(id.indexOf('/') + 1)
        const body = set.icons[name]?.body ?? this.error(`Lucide has no icon named "${name}".`)
        const shapes = attributes.reduce((text, attribute) => text.replaceAll(attribute, ''), body)
        const svg = `<svg class="lucide lucide-${name}" viewBox="0 0 24 24"${attributes.join('')}>${shapes}</svg>`
        return `import { spread, template } from 'solid-js/web'
          const create = template(${JSON.stringify(svg)})
          export default (props) => {
            const svg = create()
            spread(svg, props, true, true)
            return svg
          }`
      },
    },
  }
}
