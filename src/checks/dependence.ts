import { own, put } from '../json/value.js';
import type { Pool } from '../process/pool.js';
import type { Project } from '../project/project.js';
import type { Home, SurveyTask } from './survey.js';

/** What all the scenarios together show of each build, by its id. */
export type Dependence = Record<string, { dependsOn: string[]; unconverted: string[] }>;

export interface Surveyed {
  /** By consumer, then by scenario, as the project lists them. */
  homes: Home[][][];
  dependence: Dependence;
}

export async function surveyProject(pool: Pool, project: Project): Promise<Surveyed> {
  const homes: Home[][][] = [];
  for (const consumer of project.consumers.keys()) {
    const found: Home[][] = [];
    for (const scenario of project.scenarios.keys()) {
      const task: SurveyTask = { consumer, scenario };
      found.push((await pool.run<Home[]>('survey', task, { careful: true })).output);
    }
    homes.push(found);
  }
  const dependence: Dependence = {};
  for (const { build, probes, unconverted } of homes.flat(2)) {
    const known = own(dependence, build);
    const fields = probes.filter(({ witness }) => witness !== undefined).map(({ field }) => field);
    put(dependence, build, {
      dependsOn: [...new Set([...(known?.dependsOn ?? []), ...fields])],
      unconverted: [...new Set([...(known?.unconverted ?? []), ...unconverted])],
    });
  }
  return { homes, dependence };
}

/** A build that no scenario reached is taken to depend on everything. */
export function dependsOn(dependence: Dependence, build: string, field: string): boolean {
  return own(dependence, build)?.dependsOn.includes(field) ?? true;
}
