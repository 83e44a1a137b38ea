import { Browsers } from '../base/browsers'
import { Environments } from '../projects/environments'
import { Projects } from '../projects/projects'
import { ProjectFiles } from './files/project-files'
import { MapWriter } from './map-writer'
import { SpecMaps } from './spec-maps'

/** The parts that rules, Review and the topology need to follow a project's map and files. */
export interface MapParts {
  dataFolder: string
  projects: Projects
  environments: Environments
  browsers: Browsers
  files: ProjectFiles
  maps: SpecMaps
  mapWriter: MapWriter
}
