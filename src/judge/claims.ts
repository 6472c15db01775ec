import type { Dual } from '../fields/dual.js';
import { dualOf } from '../fields/dual.js';
import { own } from '../json/value.js';
import type { Build, Claim, Consumer, Project } from '../project/project.js';
import type { Dependence } from './dependence.js';
import type { Fixture } from './fixture.js';

/** A cell, with the adapters that its payloads go through and all else that they are judged by. */
export interface RoutedCell {
  project: Project;
  dependence: Dependence;
  consumer: Consumer;
  build: Build;
  version: string;
  claim: Claim;
  /** The line of its claim. */
  line: number;
  route: readonly string[];
  /** It is one of `bareCells`, and no claim rests on it. */
  isBare?: boolean;
}

/** Every cell, with the adapters that lead there whatever it claims. */
export function routedCells(project: Project, dependence: Dependence): RoutedCell[] {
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

/** The same cell with no bridge: no adapter, and no old spellings. */
export function bare(cell: RoutedCell): RoutedCell {
  return { ...cell, claim: 'direct', route: [] };
}

/** Whether the claim is that the build never reads this version. */
export function isKeptApart({ claim }: { claim: Claim }): boolean {
  return claim === 'cutover' || claim === 'reject';
}

/** Why a cell takes no generated or recorded payloads, if it takes none. */
export function whyLeftOut(cell: RoutedCell): string | undefined {
  if (cell.consumer.model) return 'it is a model, and only recorded answers can be judged';
  return isKeptApart(cell) && cell.route.length === 0
    ? `it is claimed ${cell.claim}, and no adapter leads there`
    : undefined;
}

/** The cells that take generated and recorded payloads. */
export function sampledCells(project: Project, dependence: Dependence): RoutedCell[] {
  return routedCells(project, dependence).filter((cell) => !whyLeftOut(cell));
}

/** For a `dual-field` cell, the dual phase that its payloads are in. */
export function dualPhaseOf({ project, claim, version, build }: RoutedCell): Dual | undefined {
  return claim === 'dual-field' ? dualOf(project, version, build.reads) : undefined;
}

export function isRequired({ claim }: RoutedCell, { kind, field }: Fixture): boolean {
  if (claim === 'cutover' || claim === 'undeclared') return false;
  if (claim === 'reject') return kind === 'base';
  return kind !== 'conflict' || (claim !== 'dual-field' && (!field || field.conflict !== undefined));
}

/** Whether a cell has a bridge that the cutover may take away: any but adapters that are all deployed. */
export function mayLoseBridge({ project, consumer, claim, route }: RoutedCell): boolean {
  const isDeployed =
    claim === 'adapter' && route.every((name) => project.adapters.some((a) => a.name === name && a.deployed));
  return claim !== 'direct' && claim !== 'undeclared' && !isDeployed && !consumer.model;
}

/**
 * Cells whose build reads the scenarios without its bridge, and so seems not to need it. Generated and recorded payloads
 * must show the same before the gate believes that, so these are those cells bare.
 */
export function bareCells(project: Project, dependence: Dependence): RoutedCell[] {
  return routedCells(project, dependence)
    .filter(({ build, version }) => own(dependence, build.id)?.readsBare.includes(version))
    .map((cell) => ({ ...bare(cell), isBare: true }));
}
