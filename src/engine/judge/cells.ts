// Cells and their claims: which adapters and payloads a cell gets, which checks it must pass, and which fields its
// build uses.

import { walkValues } from '../../base/json/access.js';
import type { Path } from '../../base/json/path.js';
import { getOwn, isObject, type Json } from '../../base/json/value.js';
import { type DualPhase, getDualPhase } from '../../project/fields/dual.js';
import type { Build, Claim, Consumer, Project } from '../../project/project.js';
import type { Fixture } from '../../runners/result.js';

/** What `engine/checks/survey.ts` learnt about a build from the scenarios, such as the fields that it uses. */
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
  /** The versions that the fields do not fully describe: the build misreads even their converted payload. */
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

/** One build on one version, with the adapters that its payloads go through and all that is needed to judge them. */
export interface RoutedCell {
  project: Project;
  dependence: Dependence;
  consumer: Consumer;
  build: Build;
  version: string;
  claim: Claim;
  /** The line of its claim in the matrix file. */
  line: number;
  route: readonly string[];
  /** It comes from `listBareCells`, so a failure in it fails no claim. */
  isBare?: boolean;
}

/** Lists every cell. Each has the adapters that lead to its build, whatever its claim is. */
export function listRoutedCells(project: Project, dependence: Dependence): RoutedCell[] {
  return project.consumers.flatMap((consumer) =>
    consumer.builds.flatMap((build) =>
      build.cells.map(({ version, claim, position: { line }, route = [] }) => ({
        project,
        dependence,
        consumer,
        build,
        version,
        claim,
        line,
        route,
      })),
    ),
  );
}

/** The same cell with no bridge: no adapter, and no legacy keys. */
export function removeBridge(cell: RoutedCell): RoutedCell {
  return { ...cell, claim: 'direct', route: [] };
}

/** Whether the claim is that the build never reads this version. */
export function isKeptApart({ claim }: { claim: Claim }): boolean {
  return claim === 'cutover' || claim === 'reject';
}

/** Why a cell takes no generated or recorded payloads, if it takes none. */
export function explainLeftOut(cell: RoutedCell): string | undefined {
  if (cell.consumer.model) return 'it is a model, and only recorded answers can be judged';
  return isKeptApart(cell) && cell.route.length === 0
    ? `it is claimed ${cell.claim}, and no adapter leads there`
    : undefined;
}

/** The cells that take generated and recorded payloads. */
export function listSampledCells(project: Project, dependence: Dependence): RoutedCell[] {
  return listRoutedCells(project, dependence).filter((cell) => !explainLeftOut(cell));
}

/** For a `dual-field` cell, the legacy keys that its payloads carry. */
export function findDualPhase({ project, claim, version, build }: RoutedCell): DualPhase | undefined {
  return claim === 'dual-field' ? getDualPhase(project, version, build.reads) : undefined;
}

/** Whether a cell's claim requires a check to pass. */
export function isRequired({ claim }: RoutedCell, { kind, field }: Fixture): boolean {
  if (claim === 'cutover' || claim === 'undeclared') return false;
  if (claim === 'reject') return kind === 'base';
  return kind !== 'conflict' || (claim !== 'dual-field' && (!field || field.conflict !== undefined));
}

/** Whether the cutover may take a cell's bridge away. Only adapters that are all deployed are sure to stay. */
export function mayLoseBridge({ project, consumer, claim, route }: RoutedCell): boolean {
  const isDeployed =
    claim === 'adapter' &&
    route.every((name) => project.adapters.some((adapter) => adapter.name === name && adapter.deployed));
  return claim !== 'direct' && claim !== 'undeclared' && !isDeployed && !consumer.model;
}

/**
 * The cells whose build reads the scenarios correctly with no bridge, each with its bridge removed. The gate believes
 * that a bridge is not needed only if generated and recorded payloads pass in these too.
 */
export function listBareCells(project: Project, dependence: Dependence): RoutedCell[] {
  return listRoutedCells(project, dependence)
    .filter(({ build, version }) => getOwn(dependence, build.id)?.readsBare.includes(version))
    .map((cell) => ({ ...removeBridge(cell), isBare: true }));
}
