// Cells and their claims: which adapters a cell's payloads go through, which payloads it gets, and which checks it must
// pass.

import type { DualPhase } from '../fields/dual.js';
import { getDualPhase } from '../fields/dual.js';
import { getOwn } from '../json/value.js';
import type { Build, Claim, Consumer, Project } from '../project/project.js';
import type { Dependence } from './dependence.js';
import type { Fixture } from './fixture.js';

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
