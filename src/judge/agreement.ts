import type { Refusal } from '../fields/field.js';
import type { Json } from '../json/value.js';
import { own } from '../json/value.js';
import type { Build } from '../project/project.js';
import { homeBuild } from '../project/project.js';
import type { RoutedCell } from './claims.js';
import { bare } from './claims.js';
import { adaptersOn, conversionFor, deviation } from './conversion.js';
import { dependsOn } from './dependence.js';
import { judged } from './judge.js';
import type { Result, Run } from './result.js';
import type { Allowances, Judged } from './rule.js';

/** What a payload should read as. Undefined if the build's version cannot express it, null if there is no telling. */
export type Expected = Result | undefined | null;

/** What generated and recorded payloads are allowed. */
export const VALID: Allowances = { needsValidOutput: true, rounded: 'passes' };

/** Whether, where no home build answers, the build's own reading of the built-in conversion may stand in. */
export function canStandIn({ build, version, dependence }: RoutedCell): boolean {
  return build.reads !== version && !own(dependence, build.id)?.unconverted.includes(version);
}

/** The payload for that reading. Undefined if the build's version cannot express it. */
export function standInFor(cell: RoutedCell, payload: Json): Json | undefined {
  const conversion = conversionFor(bare(cell), payload);
  return conversion.refusals.length > 0 ? undefined : conversion.payload;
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
  return rounded.refusals.length === 0 && !deviation(project, build.reads, rounded.payload, run.delivered, true);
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
  const excused = refusals.length > 0 && !usedBy(build) && (!home || usedBy(home));
  // Not a spread: one that adds keys costs Node 20 microseconds, and a replay may come here for every record.
  return judged(Object.assign(strict.rule, { mayRefuse: mayRefuse || refusals.length > 0, excused, rounded }), run);
}
