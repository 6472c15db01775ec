import type { Path } from '../json/path.js';
import { own } from '../json/value.js';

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
}

/** By the build's id. */
export type Dependence = Record<string, BuildDependence>;

/** A build that no scenario reached is taken to depend on everything. */
export function dependsOn(dependence: Dependence, build: string, field: string): boolean {
  return own(dependence, build)?.dependsOn.includes(field) ?? true;
}
