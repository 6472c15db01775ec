import { allowedForm } from '../fields/allowed.js';
import type { Expected } from '../judge/agreement.js';
import { canStandIn, judgeAgreement, standInFor, VALID } from '../judge/agreement.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import type { Baseline } from '../judge/fixture-rules.js';
import { judgeFixture, situationOf } from '../judge/fixture-rules.js';
import type { Run } from '../judge/result.js';
import type { Judged } from '../judge/rule.js';
import type { Build } from '../project/project.js';
import { homeBuild } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { atHome, runOne, runRoute } from './route.js';

/**
 * What home makes of each payload: the result of the version's home build, or else the build's own reading of the
 * built-in conversion. `homeRuns` are that home build's runs, if there is one.
 */
async function expectedOf(
  runners: Runners,
  cell: RoutedCell,
  inputs: readonly Input[],
  homeRuns: readonly Run[] | undefined,
): Promise<Expected[]> {
  const answered = (run: Run | undefined): Expected => (run && run.result.kind !== 'error' ? run.result : null);
  const expected = inputs.map((_, i) => answered(homeRuns?.[i]));
  if (!expected.includes(null) || !canStandIn(cell)) return expected;
  const standIns = inputs.flatMap(({ payload, context }, at) => {
    if (expected[at] !== null) return [];
    const converted = standInFor(cell, payload);
    expected[at] = undefined;
    return converted === undefined ? [] : [{ payload: converted, context, at }];
  });
  const runs = await runRoute(runners, atHome(cell.build), standIns);
  for (const [n, { at }] of standIns.entries()) expected[at] = answered(runs[n]);
  return expected;
}

/** Runs a fixture through a cell, and judges it. Undefined if there is nothing to compare it with. */
export async function checkFixture(
  runners: Runners,
  cell: RoutedCell,
  fixture: Fixture,
  baseline: Baseline,
): Promise<Judged | undefined> {
  const { project, consumer, build, version } = cell;
  const { context } = baseline;
  const run = await runOne(runners, cell, fixture.payload, context);
  const situation = situationOf(cell, fixture);
  if (!situation) return judgeFixture(cell, fixture, run, baseline);
  if (situation.payload === undefined) return undefined;
  const inputs = [{ payload: allowedForm(project, version, situation.payload) ?? situation.payload, context }];
  const home = homeBuild(consumer, version);
  const isRunAlready = home === build && (situation.is === 'absent' || situation.is === 'zero');
  const homeRuns = isRunAlready ? [run] : home && (await runRoute(runners, atHome(home), inputs));
  const [expected] = await expectedOf(runners, cell, inputs, homeRuns);
  return judgeFixture(cell, fixture, run, baseline, { ...situation, expected });
}

/**
 * Runs valid payloads of one version through cells, and judges each against home. The answer has a list for each cell,
 * in which a payload that could not be compared with anything is undefined. `sent` is what a cell gets in their place.
 */
export async function checkValid(
  runners: Runners,
  cells: readonly RoutedCell[],
  inputs: readonly Input[],
  sent?: (cell: RoutedCell) => readonly Input[],
): Promise<(Judged | undefined)[][]> {
  const homes = new Map<Build | undefined, Run[]>();
  const all: (Judged | undefined)[][] = [];
  for (const cell of cells) {
    const home = homeBuild(cell.consumer, cell.version);
    if (home && !homes.has(home)) homes.set(home, await runRoute(runners, atHome(home), inputs));
    const homeRuns = homes.get(home);
    const runs = cell.build === home ? (homeRuns as Run[]) : await runRoute(runners, cell, sent?.(cell) ?? inputs);
    const expected = await expectedOf(runners, cell, inputs, homeRuns);
    all.push(runs.map((run, i) => judgeAgreement(cell, (inputs[i] as Input).payload, run, expected[i], VALID)));
  }
  return all;
}
