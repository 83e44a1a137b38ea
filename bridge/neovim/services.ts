import type { Clipping } from '#core/rules/origin'
import type { SpecMaps } from '../map/spec-maps'
import type { Rules } from '../rules/rules'
import type { OpenHunks } from './code/open-hunks'
import type { Editors } from './editors'
import type { EditorNeeds } from './editor'

export interface NeovimServices {
  needs: EditorNeeds
  editors: Editors
  maps: SpecMaps
  rules: Pick<Rules, 'keepClipping' | 'checker'>
  hunks: OpenHunks
  /** A pairing link to a screen of the app. */
  appLink(route: string, projectId: string): string
}

/** A link that opens the Context Editor with this text as a new node. */
export const clippingLink = (services: NeovimServices, clipping: Clipping) =>
  services.appLink(`/context?clipping=${services.rules.keepClipping(clipping)}`, clipping.projectId)
