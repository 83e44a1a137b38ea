import { Browsers } from '../base/browsers'
import { Environments } from '../projects/environments'
import { Projects } from '../projects/projects'
import { ProjectFiles } from './files/project-files'
import { MapWriter } from './map-writer'
import { SpecMaps } from './spec-maps'

/** What all that follows a project's map and files is handed. */
export interface MapParts {
  dataFolder: string
  projects: Projects
  environments: Environments
  browsers: Browsers
  files: ProjectFiles
  maps: SpecMaps
  mapWriter: MapWriter
}
