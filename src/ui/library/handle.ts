// Users of the library get a small handle for a loaded matrix file. The full project stays private, so its shape can change.

import { fileURLToPath } from 'node:url';
import { FourcellError } from '../../base/problems/error.js';
import { loadProject } from '../../project/load.js';
import type { Project as LoadedProject } from '../../project/project.js';

/** A checked matrix file, to hand to the other functions. */
export interface Project {
  readonly name: string;
  /** Oldest first. */
  readonly versions: readonly string[];
  /** Likely mistakes in its schemas that are not errors, such as a misspelt keyword. */
  readonly warnings: readonly string[];
}

const projectsByHandle = new WeakMap<Project, LoadedProject>();

/** Reads and checks a matrix file and the files that it names. It runs codecs and modules that export schemas, but no build. */
export async function loadMatrix(file: string | URL = 'matrix.yaml'): Promise<Project> {
  const project = loadProject(typeof file === 'string' ? file : fileURLToPath(file));
  const handle = { name: project.name, versions: project.versions.map(({ name }) => name), warnings: project.warnings };
  projectsByHandle.set(handle, project);
  return Object.freeze(handle);
}

export function getLoadedProject(handle: Project): LoadedProject {
  const project = projectsByHandle.get(handle);
  if (project) return project;
  throw new FourcellError('usage', 'this is not a loaded project', 'Pass what "await loadMatrix(file)" gave.');
}
