import { indexOfVersion } from '../fields/field.js';
import type { Path } from '../json/path.js';
import { formatPath, parsePath } from '../json/path.js';
import { put } from '../json/value.js';
import { type Dependence, listRecordKeys } from '../judge/dependence.js';
import type { Build, Project } from '../project/project.js';
import type { Home } from './survey.js';

/** The keys that a newer build's readings have, in an object of an older one's readings that never has them. */
function keysAddedBy(newer: readonly Home[], older: readonly Home[]): Path[] {
  const had = new Set(older.flatMap(({ keys }) => [...keys.named, ...keys.data]));
  const added = [...new Set(newer.flatMap(({ keys }) => keys.named))].filter((path) => !had.has(path));
  return added.map((text) => parsePath(text) as Path).filter((path) => had.has(formatPath(path.slice(0, -1))));
}

/** What all the scenarios together show of each build. `homes` are by consumer, and then by scenario. */
export function dependenceOf(project: Project, homes: readonly Home[][][]): Dependence {
  const dependence: Dependence = {};
  for (const [index, { builds }] of project.consumers.entries()) {
    const all = homes[index]?.flat() ?? [];
    const of = ({ id }: Build): Home[] => all.filter(({ build }) => build === id);
    const age = ({ reads }: Build): number => indexOfVersion(project, reads);
    for (const build of builds.filter((candidate) => of(candidate).length > 0)) {
      const gathered = (pick: (home: Home) => string[]): string[] => [...new Set(of(build).flatMap(pick))];
      const adds = builds
        .filter((other) => age(other) < age(build))
        .flatMap((other) => keysAddedBy(of(build), of(other)));
      const lacks = builds
        .filter((other) => age(other) > age(build))
        .flatMap((other) => keysAddedBy(of(other), of(build)));
      put(dependence, build.id, {
        dependsOn: gathered(({ probes }) =>
          probes.flatMap(({ field, witness }) => (witness === undefined ? [] : field)),
        ),
        shows: gathered(({ probes }) => probes.flatMap(({ field, shown }) => (shown ? field : []))),
        unconverted: gathered(({ unconverted }) => unconverted),
        readsBare: gathered(({ readsBare }) => readsBare),
        readingKeys: gathered(({ result }) => (result.kind === 'reading' ? listRecordKeys([result.reading]) : [])),
        unshared: [...adds, ...lacks],
        adds: [...new Set(adds.map(formatPath))],
      });
    }
  }
  return dependence;
}
