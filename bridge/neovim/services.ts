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
