// Narrows a loaded project to some of its consumers, for `--consumer`.
import { FourcellError } from '../base/problems/error.js';
import { suggestName } from '../base/problems/words.js';
import type { Project } from './project.js';

/** The project without the other consumers, and without what is only about them. */
export function selectConsumers(project: Project, names: readonly string[]): Project {
  const knownNames = project.consumers.map(({ name }) => name);
  const unknown = names.find((name) => !knownNames.includes(name));
  if (unknown !== undefined) {
    throw new FourcellError(
      'usage',
      `${project.file} has no consumer named ${unknown}`,
      suggestName(unknown, knownNames),
    );
  }
  const others = project.consumers.filter(({ name }) => !names.includes(name));
  if (others.length === 0) return project;

  const otherBuilds = others.flatMap(({ builds }) => builds);
  const isLeftOut = (build: string): boolean => otherBuilds.some(({ id }) => id === build);
  const otherLabels = otherBuilds.flatMap(({ id, labels }) => [id, ...labels]);
  return {
    ...project,
    consumers: project.consumers.filter(({ name }) => names.includes(name)),
    consumersLeftOut: others.map(({ name }) => name),
    saved: project.saved.filter(({ build }) => !isLeftOut(build)),
    waivers: project.waivers.map((waiver) => ({ ...waiver, namesBuildLeftOut: waiver.build.some(isLeftOut) })),
    // The calls of the others must not be taken for calls of an unknown build.
    traces: project.traces.map((source) => ({ ...source, ignoreLabels: [...source.ignoreLabels, ...otherLabels] })),
    // The others may use any recording, so none can be reported as unused.
    files: project.files.filter(({ role }) => role !== 'recording'),
  };
}
