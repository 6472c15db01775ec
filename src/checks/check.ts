import { allowedForm } from '../fields/allowed.js';
import { indexOfVersion } from '../fields/field.js';
import { hasCodecs } from '../fields/round-trip.js';
import type { Json } from '../json/value.js';
import type { Expected } from '../judge/agreement.js';
import { canStandIn, judgeAgreement, standInFor, VALID } from '../judge/agreement.js';
import type { NewNames } from '../judge/alike.js';
import { withOwnKeys } from '../judge/alike.js';
import type { RoutedCell } from '../judge/claims.js';
import { withCodecsJudged } from '../judge/codecs.js';
import { differences, sameReading } from '../judge/compare.js';
import type { Fixture } from '../judge/fixture.js';
import type { Baseline } from '../judge/fixture-rules.js';
import { judgeFixture, situationOf } from '../judge/fixture-rules.js';
import type { Run } from '../judge/result.js';
import type { Allowances, Judged } from '../judge/rule.js';
import type { Build } from '../project/project.js';
import { homeBuild } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { atHome, runOne, runRoute } from './route.js';
import { assertStable, confirmRun } from './stable.js';

/**
 * What home makes of each payload: the result of the version's home build, or else the build's own reading of the
 * built-in conversion. `homeRuns` are that home build's runs, if there is one.
 */
async function expectedOf(
  runners: Runners,
  cell: RoutedCell,
  inputs: readonly Input[],
  runs: readonly Run[],
  homeRuns: readonly Run[] | undefined,
): Promise<Expected[]> {
  const answered = (run: Run | undefined): Expected => (run && run.result.kind !== 'error' ? run.result : null);
  const expected = inputs.map((_, i) => answered(homeRuns?.[i]));
  const differs = (at: number): boolean => {
    const [home, result] = [expected[at], runs[at]?.result];
    return (
      home?.kind === 'reading' &&
      result?.kind === 'reading' &&
      !sameReading(home.reading, result.reading) &&
      differsInKeys(home.reading, result.reading)
    );
  };

  const wanted =
    runs === homeRuns && !expected.includes(null)
      ? []
      : [...inputs.keys()].filter((at) => expected[at] === null || differs(at));
  if (wanted.length === 0) return expected;
  const standIns = wanted.flatMap((at) => {
    const { payload, context } = inputs[at] as Input;
    const converted = canStandIn(cell) ? standInFor(cell, payload) : undefined;
    if (expected[at] === null && canStandIn(cell)) expected[at] = undefined;
    return converted === undefined ? [] : [{ payload: converted, context, at }];
  });
  const read = await runRoute(runners, atHome(cell.build), standIns);
  const ours = new Map(standIns.map(({ at }, n) => [at, answered(read[n])]));
  const names = await newNames(runners, cell);
  for (const at of wanted) {
    const home = expected[at];
    if (home) expected[at] = withOwnKeys(cell, home, ours.get(at) ?? runs[at]?.result, names);
    else if (ours.has(at)) expected[at] = ours.get(at);
  }
  return expected;
}

function differsInKeys(a: Json, b: Json): boolean {
  for (const { expected, actual } of differences(a, b)) if (expected === undefined || actual === undefined) return true;
  return false;
}

async function newNames(
  runners: Runners,
  { project, consumer, build, version }: RoutedCell,
): Promise<NewNames | undefined> {
  const home = homeBuild(consumer, version);
  if (!home || home.reads === build.reads) return undefined;
  const areOurs = indexOfVersion(project, build.reads) > indexOfVersion(project, version);
  const [older, newer] = [
    await runners.literals((areOurs ? home : build).id),
    await runners.literals((areOurs ? build : home).id),
  ];
  return {
    areOurs,
    has: (key) =>
      typeof key === 'string' && older.written.size > 0 && newer.written.has(key) && !older.written.has(key),
  };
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
  if (fixture.kind === 'base') return withCodecsJudged(cell, fixture.plain, judgeFixture(cell, fixture, run, baseline));
  if (!situation) return judgeFixture(cell, fixture, run, baseline);
  if (situation.payload === undefined) return undefined;
  const inputs = [{ payload: allowedForm(project, version, situation.payload) ?? situation.payload, context }];
  const home = homeBuild(consumer, version);
  const isRunAlready = home === build && (situation.is === 'absent' || situation.is === 'zero');
  const homeRuns = isRunAlready ? [run] : home && (await runRoute(runners, atHome(home), inputs));
  const [expected] = await expectedOf(runners, cell, inputs, [run], homeRuns);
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
  allowed: Allowances = VALID,
): Promise<(Judged | undefined)[][]> {
  const homes = new Map<Build | undefined, Run[]>();
  const all: (Judged | undefined)[][] = [];
  for (const cell of cells) {
    const home = homeBuild(cell.consumer, cell.version);
    if (home && !homes.has(home)) homes.set(home, await runRoute(runners, atHome(home), inputs));
    const homeRuns = homes.get(home);
    const runs = cell.build === home ? (homeRuns as Run[]) : await runRoute(runners, cell, sent?.(cell) ?? inputs);
    const expected = await expectedOf(runners, cell, inputs, runs, homeRuns);
    const payloadOf = (i: number): Json => (inputs[i] as Input).payload;
    const found = runs.map((run, i) => judgeAgreement(cell, payloadOf(i), run, expected[i], allowed));
    all.push(hasCodecs(cell.project) ? found.map((one, i) => withCodecsJudged(cell, payloadOf(i), one)) : found);
  }
  return all;
}

/** Before anything is blamed for a valid payload, both builds must say the same again. */
export async function confirmValid(
  runners: Runners,
  cell: RoutedCell,
  input: Input,
  { rule, run }: Judged,
): Promise<void> {
  await confirmRun(runners, cell, run, input.context);
  if (!rule.expected || run.result.kind === 'error') return;
  const home = homeBuild(cell.consumer, cell.version);
  const [again] = await expectedOf(
    runners,
    cell,
    [input],
    [run],
    home && (await runRoute(runners, atHome(home), [input])),
  );
  if (again) assertStable((home ?? cell.build).id, 'payload', rule.expected, again);
}
