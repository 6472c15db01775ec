import { type Dual, dualOf } from '../fields/dual.js';
import type { Run } from '../judge/result.js';
import type { Rule } from '../judge/rule.js';
import { type Cell, type Consumer, homeBuild, type Project } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { homeResults, type Judged, judgeAgreement, type RoutedCell } from './agreement.js';
import type { Dependence } from './dependence.js';
import { runRoute } from './route.js';

const VALID: Omit<Rule, 'kind' | 'expected'> = { needsValidOutput: true, rounded: 'passes' };

/** How generated and recorded payloads reach a cell. Undefined if it is left out: the two are never to meet. */
export function routedCell(cell: Cell): RoutedCell | undefined {
  const apart = cell.claim === 'cutover' || cell.claim === 'reject';
  return apart && !cell.route ? undefined : { cell, route: cell.route ?? [] };
}

/** A consumer's cells for one version that take generated and recorded payloads. */
export function routedCellsOf({ builds, model }: Consumer, version: string): RoutedCell[] {
  const cells = model ? [] : builds.flatMap(({ cells }) => cells.filter((cell) => cell.version === version));
  return cells.flatMap((cell) => routedCell(cell) ?? []);
}

/** The cells that take no generated or recorded payloads, and why. */
export function cellsLeftOut({ consumers }: Project): { build: string; version: string; reason: string }[] {
  return consumers.flatMap(({ builds, model }) =>
    builds
      .flatMap(({ cells }) => cells.filter((cell) => model || !routedCell(cell)))
      .map(({ build, version, claim }) => ({
        build,
        version,
        reason: model
          ? 'it is a model, and only recorded answers can be judged'
          : `it is claimed ${claim}, and no adapter leads there`,
      })),
  );
}

/** For a `dual-field` cell, the dual phase that its payloads are in. */
export function dualPhaseOf(project: Project, cell: Cell, reads: string): Dual | undefined {
  return cell.claim === 'dual-field' ? dualOf(project, cell.version, reads) : undefined;
}

/**
 * Runs valid payloads of one version through cells of one consumer, and judges each against home. The answer has a
 * list for each routed, in which a payload that could not be compared with anything is undefined.
 */
export async function judgeValid(
  runners: Runners,
  routes: readonly RoutedCell[],
  inputs: readonly Input[],
  dependence: Dependence,
  dress?: (routed: RoutedCell) => readonly Input[],
): Promise<(Judged | undefined)[][]> {
  const [first] = routes;
  const home = first && homeBuild(runners.build(first.cell.build).consumer, first.cell.version);
  const homeRuns = home && (await runRoute(runners, home.id, [], inputs));
  const all: (Judged | undefined)[][] = [];
  for (const routed of routes) {
    const { cell, route } = routed;
    const runs =
      cell.build === home?.id
        ? (homeRuns as Run[])
        : await runRoute(runners, cell.build, route, dress?.(routed) ?? inputs);
    const expected = await homeResults(runners, routed, inputs, dependence, homeRuns);
    all.push(
      runs.map((run, i) =>
        judgeAgreement(runners, routed, (inputs[i] as Input).payload, run, expected[i], dependence, VALID),
      ),
    );
  }
  return all;
}
