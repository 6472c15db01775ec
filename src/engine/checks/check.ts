// Runs payloads through a cell and has them judged. Most of the work is to find the reference result: what the "home
// build", the one written for the payload's version, makes of the same payload.

import type { Json } from '../../base/json/value.js';
import { findValidForm } from '../../project/fields/dual.js';
import { indexOfVersion } from '../../project/fields/field.js';
import { hasCodecs } from '../../project/fields/read.js';
import { type Build, findHomeBuild } from '../../project/project.js';
import { differences, sameReading } from '../../runners/compare.js';
import type { Allowances, Fixture, Judged, Result, Run } from '../../runners/result.js';
import type { RunnerInput } from '../../runners/runner.js';
import type { Runners } from '../../runners/runners.js';
import {
  adjustForAddedKeys,
  canBeOwnReference,
  convertForOwnReference,
  type Expected,
  judgeAgreement,
  type NewNames,
  VALID_ALLOWANCES,
} from '../judge/agreement.js';
import type { RoutedCell } from '../judge/cells.js';
import { type Baseline, findOwnMeaning, judgeFixture } from '../judge/fixture-rules.js';
import { failIfCodecChangesValue } from '../judge/judge.js';
import { assertStable, confirmRun, runOne, runRoute, toOwnVersion } from './route.js';

/** A run's result, or null if there was no run or it ended in an error. */
const toReference = (run: Run | undefined): Expected => (run && run.result.kind !== 'error' ? run.result : null);

/** Whether both results are readings, and one has a key that the other lacks. */
function differInKeys(a: Expected, b: Result | undefined): boolean {
  if (a?.kind !== 'reading' || b?.kind !== 'reading' || sameReading(a.reading, b.reading)) return false;
  for (const { expected, actual } of differences(a.reading, b.reading)) {
    if (expected === undefined || actual === undefined) return true;
  }
  return false;
}

/** Compares the source of the cell's build with the home build's, to tell which keys of a reading the newer one added. */
async function findNewKeyNames(runners: Runners, cell: RoutedCell): Promise<NewNames | undefined> {
  const { project, consumer, build, version } = cell;
  const home = findHomeBuild(consumer, version);
  if (!home || home.reads === build.reads) return undefined;
  const isBuildNewer = indexOfVersion(project, build.reads) > indexOfVersion(project, version);
  const older = await runners.literals(isBuildNewer ? home.id : build.id);
  const newer = await runners.literals(isBuildNewer ? build.id : home.id);
  return {
    isOwnBuildNewer: isBuildNewer,
    has: (key) =>
      typeof key === 'string' &&
      older.writtenKeys.size > 0 &&
      newer.writtenKeys.has(key) &&
      !older.writtenKeys.has(key),
  };
}

/**
 * The reference result for each payload. It is the home build's, from `homeRuns`. Where that is missing or has other
 * keys, the cell's own build reads the exactly converted payload, and that result replaces or completes it.
 */
async function findReferences(
  runners: Runners,
  cell: RoutedCell,
  inputs: readonly RunnerInput[],
  runs: readonly Run[],
  homeRuns: readonly Run[] | undefined,
): Promise<Expected[]> {
  const references = inputs.map((_, i) => toReference(homeRuns?.[i]));
  if (runs === homeRuns && !references.includes(null)) return references;
  const incomplete = [...inputs.keys()].filter(
    (i) => references[i] === null || differInKeys(references[i], runs[i]?.result),
  );
  if (incomplete.length === 0) return references;

  const canConvert = canBeOwnReference(cell);
  const converted = incomplete.flatMap((index) => {
    const { payload, context } = inputs[index] as RunnerInput;
    const convertedPayload = canConvert ? convertForOwnReference(cell, payload) : undefined;
    return convertedPayload === undefined ? [] : [{ payload: convertedPayload, context, index }];
  });
  const ownRuns = await runRoute(runners, toOwnVersion(cell.build), converted);
  const ownResults = new Map(converted.map(({ index }, i) => [index, toReference(ownRuns[i])]));
  const newKeyNames = await findNewKeyNames(runners, cell);
  for (const i of incomplete) {
    const homeResult = references[i];
    if (homeResult)
      references[i] = adjustForAddedKeys(cell, homeResult, ownResults.get(i) ?? runs[i]?.result, newKeyNames);
    // This is undefined if the build's version cannot hold the payload.
    else if (canConvert) references[i] = ownResults.get(i);
  }
  return references;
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
  if (fixture.kind === 'base')
    return failIfCodecChangesValue(cell, fixture.withoutLegacy, judgeFixture(cell, fixture, run, baseline));
  // Some fixtures are valid payloads, such as one without an optional field. They need a reference of their own.
  const meaning = findOwnMeaning(cell, fixture);
  if (!meaning) return judgeFixture(cell, fixture, run, baseline);
  if (meaning.payload === undefined) return undefined;
  const inputs = [{ payload: findValidForm(project, version, meaning.payload) ?? meaning.payload, context }];
  const home = findHomeBuild(consumer, version);
  const isHomeRun = home === build && (meaning.is === 'absent' || meaning.is === 'zero');
  const homeRuns = isHomeRun ? [run] : home && (await runRoute(runners, toOwnVersion(home), inputs));
  const [expected] = await findReferences(runners, cell, inputs, [run], homeRuns);
  return judgeFixture(cell, fixture, run, baseline, { ...meaning, expected });
}

/**
 * Runs valid payloads of one version through cells, and judges them. Returns a list for each cell, with undefined for a
 * payload that has no reference. `getSentInputs` can give a cell other payloads, such as the same ones with legacy keys.
 */
export async function checkValidPayloads(
  runners: Runners,
  cells: readonly RoutedCell[],
  inputs: readonly RunnerInput[],
  getSentInputs?: (cell: RoutedCell) => readonly RunnerInput[],
  allowed: Allowances = VALID_ALLOWANCES,
): Promise<(Judged | undefined)[][]> {
  const runsByHome = new Map<Build | undefined, Run[]>();
  const getPayload = (i: number): Json => (inputs[i] as RunnerInput).payload;
  const byCell: (Judged | undefined)[][] = [];
  for (const cell of cells) {
    const home = findHomeBuild(cell.consumer, cell.version);
    if (home && !runsByHome.has(home)) runsByHome.set(home, await runRoute(runners, toOwnVersion(home), inputs));
    const homeRuns = runsByHome.get(home);
    const runs =
      cell.build === home ? (homeRuns as Run[]) : await runRoute(runners, cell, getSentInputs?.(cell) ?? inputs);
    const references = await findReferences(runners, cell, inputs, runs, homeRuns);
    const judged = runs.map((run, i) => judgeAgreement(cell, getPayload(i), run, references[i], allowed));
    byCell.push(
      hasCodecs(cell.project) ? judged.map((check, i) => failIfCodecChangesValue(cell, getPayload(i), check)) : judged,
    );
  }
  return byCell;
}

/** Repeats both runs of a failed check before it is reported. Throws if either build gives another result. */
export async function confirmFailedCheck(
  runners: Runners,
  cell: RoutedCell,
  input: RunnerInput,
  { rule, run }: Judged,
): Promise<void> {
  await confirmRun(runners, cell, run, input.context);
  if (!rule.expected || run.result.kind === 'error') return;
  const home = findHomeBuild(cell.consumer, cell.version);
  const homeRuns = home && (await runRoute(runners, toOwnVersion(home), [input]));
  const [again] = await findReferences(runners, cell, [input], [run], homeRuns);
  if (again) assertStable((home ?? cell.build).id, 'payload', rule.expected, again);
}
