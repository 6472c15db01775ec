import { own } from '../json/value.js';

/** What all the scenarios together show of one build. */
export interface BuildDependence {
  dependsOn: string[];
  /** Versions whose payload, converted by the fields alone, it reads differently: there they are no full account. */
  unconverted: string[];
}

/** By the build's id. */
export type Dependence = Record<string, BuildDependence>;

/** A build that no scenario reached is taken to depend on everything. */
export function dependsOn(dependence: Dependence, build: string, field: string): boolean {
  return own(dependence, build)?.dependsOn.includes(field) ?? true;
}
