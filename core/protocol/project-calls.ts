import { z } from 'zod'
import { takes } from './call'

export interface Project {
  id: string
  name: string
  /** Absent until a folder is linked. */
  path?: string
  trusted: boolean
  /** The folder was moved or deleted. */
  missing: boolean
  isRepository: boolean
}

/** Ids become file names in the data folder. */
export const Id = z.string().regex(/^[\w-]{1,64}$/)
const name = z.string().trim().min(1).max(200)

export const projectCalls = {
  /** Sent on connecting: the bridge takes in projects it has not heard of, and lists them all. */
  'projects.exchange': takes(
    z.object({ known: z.array(z.object({ id: Id, name, path: z.string().optional() })) }),
  ).returns<Project[]>(),
  'projects.add': takes(z.object({ path: z.string() })).returns<Project>(),
  'projects.link': takes(z.object({ id: Id, path: z.string() })).returns(),
  'projects.rename': takes(z.object({ id: Id, name })).returns(),
  'projects.trust': takes(z.object({ id: Id, trusted: z.boolean() })).returns(),
  'projects.forget': takes(z.object({ id: Id })).returns(),
  /** Undoes `forget`, but for the trust. */
  'projects.bringBack': takes(z.object({ id: Id })).returns(),
  'projects.completeFolder': takes(z.object({ typed: z.string() })).returns<string[]>(),
}

export interface ProjectEvents {
  projects: Project[]
}
