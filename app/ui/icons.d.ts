// The build makes these modules, in .ci/icons.ts.

declare module 'virtual:icons' {
  import type { Component, JSX } from 'solid-js'
  export type Icon = Component<Pick<JSX.SvgSVGAttributes<SVGSVGElement>, 'role' | keyof JSX.AriaAttributes>>
}

declare module 'virtual:icons/*' {
  const icon: import('virtual:icons').Icon
  export default icon
}
