// What running the scenarios showed about each build, such as the fields that it uses. `checks/survey.ts` finds it out.

import { walkValues } from '../json/access.js';
import type { Path } from '../json/path.js';
import { getOwn, isObject, type Json } from '../json/value.js';

export interface BuildDependence {
  /** The fields that it uses: changing one changes its result. */
  dependsOn: string[];
  /** The fields whose value shows in its reading. Other fields may only decide whether it refuses. */
  shows: string[];
  /** The other versions whose scenarios it reads correctly with no bridge. */
  readsBare: string[];
  /** The keys of the reading that only some builds of its consumer have, because a newer build added them. */
  unshared: Path[];
  /** Those of the `unshared` keys that this build added. */
  adds: string[];
  /**
   * The versions that the fields do not fully describe: the build reads their exactly converted payload differently.
   */
  unconverted: string[];
  /** The names of the keys in its readings of the scenarios. */
  readingKeys: string[];
}

/** By the build's id. */
export type Dependence = Record<string, BuildDependence>;

/** Whether a build uses a field. A build that no scenario reached is assumed to use every field. */
export function dependsOn(dependence: Dependence, build: string, field: string): boolean {
  return getOwn(dependence, build)?.dependsOn.includes(field) ?? true;
}

/** An object with more keys than this is taken for a map, whose keys are data. */
const MAX_RECORD_KEYS = 50;

/** The names of the keys in some values, at any depth, apart from those of large maps. */
export function listRecordKeys(values: Json[]): string[] {
  const names = new Set<string>();
  for (const [, value] of walkValues(values)) {
    const keys = isObject(value) ? Object.keys(value) : [];
    if (keys.length <= MAX_RECORD_KEYS) for (const key of keys) names.add(key);
  }
  return [...names];
}
