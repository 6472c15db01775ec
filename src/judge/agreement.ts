import { isAllowed } from '../fields/allowed.js';
import type { Refusal } from '../fields/field.js';
import { placeOf, schemaOf, wildcardsIn } from '../fields/field.js';
import { matches, withValue } from '../json/access.js';
import { bind } from '../json/path.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import type { Build } from '../project/project.js';
import { homeBuild } from '../project/project.js';
import { alikeIn } from './alike.js';
import type { RoutedCell } from './claims.js';
import { bare } from './claims.js';
import { adaptersOn, conversionFor, listDeviations } from './conversion.js';
import { dependsOn } from './dependence.js';
import { judged } from './judge.js';
import type { Result, Run } from './result.js';
import type { Allowances, Judged } from './rule.js';

/** What a payload should read as. Undefined if the build's version cannot express it, null if there is no telling. */
export type Expected = Result | undefined | null;

/** What generated and recorded payloads are allowed. */
export const VALID: Allowances = { needsValidOutput: true, rounded: 'passes' };

/** What a generated payload is allowed: with no schema, it is only a guess at what its version may send. */
export const GENERATED: Allowances = { ...VALID, unvouched: true };

/** Whether, where no home build answers, the build's own reading of the built-in conversion may stand in. */
export function canStandIn({ build, version, dependence }: RoutedCell): boolean {
  return build.reads !== version && !own(dependence, build.id)?.unconverted.includes(version);
}

/** The payload for that reading. Undefined if the build's version cannot express it. */
export function standInFor(cell: RoutedCell, payload: Json): Json | undefined {
  const { project, build, version, dependence } = cell;
  const conversion = conversionFor(bare(cell), payload);
  let result: Json | undefined = conversion.payload;
  // A field that the payload's version lacks, and that the build has no use for, is as any scenario has it.
  for (const { field: name } of conversion.refusals) {
    const field = project.fields.find((candidate) => candidate.name === name);
    const place =
      field && !placeOf(field, version) && !dependsOn(dependence, build.id, field.name)
        ? placeOf(field, build.reads)
        : undefined;
    const sample =
      place &&
      project.scenarios
        .map(({ payloads }) => matches(own(payloads, build.reads) ?? null, place.path)[0]?.value)
        .find((value) => value !== undefined);
    if (!place || sample === undefined) return undefined;
    for (const { keys } of matches(result, place.path))
      if (keys.length === wildcardsIn(place.path)) result = withValue(result, bind(place.path, keys), sample);
  }
  return result;
}

/** Why an adapter could not be expected to carry a payload that it stopped, if it could not. */
function whyBeyondAdapter(
  cell: RoutedCell,
  payload: Json,
  run: Run,
  unvouched: boolean | undefined,
): 'unvouched' | 'unsayable' | undefined {
  const { project, version, route } = cell;
  const stopper = run.delivered === undefined ? adaptersOn(project, route)[run.receipts.length - 1] : undefined;
  if (!stopper) return undefined;
  if (unvouched && stopper.code.kind !== 'builtin' && !schemaOf(project, version)) return 'unvouched';
  // Where the fields are account enough to convert a scenario, what the target's schema refuses is the payload's own doing.
  const fits = (candidate: Json | undefined): boolean => {
    const converted = candidate === undefined ? undefined : conversionFor(cell, candidate);
    return converted?.refusals.length === 0 && isAllowed(project, cell.build.reads, converted.payload);
  };
  const isUnsayable =
    project.fields.length > 0 &&
    !fits(payload) &&
    project.scenarios.slice(0, 5).some(({ payloads }) => fits(own(payloads, version)));
  return isUnsayable ? 'unsayable' : undefined;
}

/** Whether a lossy adapter did no more to this payload than round what could not be carried. */
export function wasRounded(cell: RoutedCell, payload: Json, run: Run, refusals?: Refusal[]): boolean {
  const { project, route, build } = cell;
  const lossy = adaptersOn(project, route).filter((adapter) => adapter.lossy !== undefined);
  if (lossy.length === 0 || run.delivered === undefined) return false;
  // With no fields, only the adapter itself can say that a value did not fit.
  if (project.fields.length === 0)
    return run.receipts.some((r) => r.lossy.length > 0 && lossy.some((a) => a.name === r.name));
  if (!(refusals ?? conversionFor(cell, payload).refusals).some(({ code }) => code === 'inexact')) return false;
  const rounded = conversionFor(cell, payload, true);
  return (
    rounded.refusals.length === 0 &&
    listDeviations(project, build.reads, rounded.payload, run.delivered).every(({ isRounding }) => isRounding)
  );
}

/** Judges whether a run agrees with home. Undefined if nothing failed, but nothing could be compared either. */
export function judgeAgreement(
  cell: RoutedCell,
  payload: Json,
  run: Run,
  expected: Expected,
  allowed: Allowances,
): Judged | undefined {
  if (expected === null) {
    const alone = judged({ ...allowed, kind: 'preserve', expected: undefined, excused: true, mayRefuse: true }, run);
    return alone.verdict.ok ? undefined : alone;
  }
  const { mayRefuse, needsValidOutput, addedKeys, baseTexts, noise } = allowed;
  const strict = judged({ kind: 'preserve', expected, mayRefuse, needsValidOutput, addedKeys, baseTexts, noise }, run);
  if (strict.verdict.ok) return strict;

  const { build, consumer, version, dependence } = cell;
  const { refusals } = conversionFor(cell, payload);
  // If home has no use for the refused fields either, they cannot explain a difference between the two.
  const home = expected?.kind === 'reading' ? homeBuild(consumer, version) : undefined;
  const usedBy = ({ id }: Build): boolean => refusals.some(({ field }) => dependsOn(dependence, id, field as string));
  const rounded = wasRounded(cell, payload, run, refusals) ? (allowed.rounded ?? 'fails') : undefined;
  const excused = refusals.length > 0 && !usedBy(build) && (home ? usedBy(home) : expected === undefined);
  // The rule is changed in place: in Node 20 a spread that adds keys costs microseconds, for every record of a replay.
  const beyond = mayRefuse || refusals.length > 0 ? undefined : whyBeyondAdapter(cell, payload, run, allowed.unvouched);
  const refuses = mayRefuse || refusals.length > 0 || beyond !== undefined;
  return judged(
    Object.assign(strict.rule, {
      mayRefuse: refuses,
      unvouched: beyond === 'unvouched',
      excused,
      rounded,
      alike: alikeIn(cell, payload),
    }),
    run,
  );
}
