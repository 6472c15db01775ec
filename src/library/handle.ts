import { fileURLToPath } from 'node:url';
import { FourcellError } from '../problems/error.js';
import { loadProject } from '../project/load.js';
import type { Project as Loaded } from '../project/project.js';

/** A checked matrix file, to hand to the other functions. */
export interface Project {
  readonly name: string;
  /** Oldest first. */
  readonly versions: readonly string[];
  /** What is suspect in its schemas without being an error, such as a misspelt keyword. */
  readonly warnings: readonly string[];
}

/** What is behind a handle stays private, so that its shape is free to change. */
const loaded = new WeakMap<Project, Loaded>();

/** Reads and checks a matrix file and all that it names. It runs no build: of your code, only codecs and the sources of schemas. */
export async function loadMatrix(file: string | URL = 'matrix.yaml'): Promise<Project> {
  const project = loadProject(typeof file === 'string' ? file : fileURLToPath(file));
  const handle = { name: project.name, versions: project.versions.map(({ name }) => name), warnings: project.warnings };
  loaded.set(handle, project);
  return Object.freeze(handle);
}

export function projectBehind(handle: Project): Loaded {
  const project = loaded.get(handle);
  if (project) return project;
  throw new FourcellError('usage', 'this is not a loaded project', 'Pass what "await loadMatrix(file)" gave.');
}
