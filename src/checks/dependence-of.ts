// Sums up the surveys of all the scenarios into one record for each build, which the judge then consults.

import { indexOfVersion } from '../fields/field.js';
import { formatPath, type Path, parsePath } from '../json/path.js';
import { setOwn } from '../json/value.js';
import { type Dependence, listRecordKeys } from '../judge/dependence.js';
import type { Build, Project } from '../project/project.js';
import type { BuildSurvey } from './survey.js';

const unique = (texts: string[]): string[] => [...new Set(texts)];

/** The keys that only the newer build's readings have, inside objects that both builds' readings have. */
function listAddedKeys(newer: readonly BuildSurvey[], older: readonly BuildSurvey[]): Path[] {
  const oldPaths = new Set(older.flatMap(({ keys }) => [...keys.mayBeAdded, ...keys.others]));
  const added = unique(newer.flatMap(({ keys }) => keys.mayBeAdded)).filter((path) => !oldPaths.has(path));
  return added.map((text) => parsePath(text) as Path).filter((path) => oldPaths.has(formatPath(path.slice(0, -1))));
}

/** `allSurveys` is indexed by consumer, and then by scenario. */
export function summariseSurveys(project: Project, allSurveys: readonly BuildSurvey[][][]): Dependence {
  const dependence: Dependence = {};
  const getAge = ({ reads }: Build): number => indexOfVersion(project, reads);
  for (const [index, { builds }] of project.consumers.entries()) {
    const consumerSurveys = allSurveys[index]?.flat() ?? [];
    const listSurveys = ({ id }: Build): BuildSurvey[] => consumerSurveys.filter(({ build }) => build === id);
    for (const build of builds) {
      const surveys = listSurveys(build);
      if (surveys.length === 0) continue;
      const olderBuilds = builds.filter((other) => getAge(other) < getAge(build));
      const newerBuilds = builds.filter((other) => getAge(other) > getAge(build));
      const added = olderBuilds.flatMap((older) => listAddedKeys(surveys, listSurveys(older)));
      const lacking = newerBuilds.flatMap((newer) => listAddedKeys(listSurveys(newer), surveys));
      const probes = surveys.flatMap((survey) => survey.probes);
      const readings = surveys.flatMap(({ result }) => (result.kind === 'reading' ? [result.reading] : []));
      setOwn(dependence, build.id, {
        dependsOn: unique(probes.filter(({ witness }) => witness !== undefined).map(({ field }) => field)),
        shows: unique(probes.filter(({ changesReading }) => changesReading).map(({ field }) => field)),
        unconverted: unique(surveys.flatMap(({ unconverted }) => unconverted)),
        readsBare: unique(surveys.flatMap(({ readsBare }) => readsBare)),
        readingKeys: listRecordKeys(readings),
        unshared: [...added, ...lacking],
        adds: unique(added.map(formatPath)),
      });
    }
  }
  return dependence;
}
