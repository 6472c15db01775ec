import { descendants } from '../json/access.js';
import type { Path } from '../json/path.js';
import { isObject, type Json, own } from '../json/value.js';

/** What all the scenarios together show of one build. */
export interface BuildDependence {
  dependsOn: string[];
  /** The fields whose value shows in its reading, rather than only in whether it refuses. */
  shows: string[];
  /** The other versions whose scenarios it was seen to read rightly with no bridge. */
  readsBare: string[];
  /** Keys of the reading that only some builds of its consumer have, because a newer one added them. */
  unshared: Path[];
  /** Those of them that it added itself. */
  adds: string[];
  /** Versions whose payload, converted by the fields alone, it reads differently: there they are no full account. */
  unconverted: string[];
  /** The names of the keys in its readings of the scenarios. */
  readingKeys: string[];
}

/** By the build's id. */
export type Dependence = Record<string, BuildDependence>;

/** A build that no scenario reached is taken to depend on everything. */
export function dependsOn(dependence: Dependence, build: string, field: string): boolean {
  return own(dependence, build)?.dependsOn.includes(field) ?? true;
}

/** An object with more keys than this is taken for a map, whose keys are data. */
const MAX_RECORD_KEYS = 50;

/** The names of the keys in some values, at any depth, apart from those of large maps. */
export function listRecordKeys(values: Json[]): string[] {
  const names = new Set<string>();
  for (const [, value] of descendants(values)) {
    const keys = isObject(value) ? Object.keys(value) : [];
    if (keys.length <= MAX_RECORD_KEYS) for (const key of keys) names.add(key);
  }
  return [...names];
}
