import type { Refusal } from '../fields/field.js';
import { type Json, own } from '../json/value.js';
import { adaptersOn, conversionOf, deviation } from '../judge/conversion.js';
import { judge } from '../judge/judge.js';
import type { Result, Run } from '../judge/result.js';
import type { Rule, Verdict } from '../judge/rule.js';
import { type Cell, homeBuild } from '../project/project.js';
import type { Input } from '../runners/runner.js';
import type { Runners } from '../runners/runners.js';
import { type Dependence, dependsOn } from './dependence.js';
import { runRoute } from './route.js';

/** A cell, with the adapters that its payloads are to go through. */
export interface RoutedCell {
  cell: Cell;
  route: readonly string[];
}

/** A payload's run, the rule that it was held to, and the verdict. */
export interface Judged {
  rule: Rule;
  run: Run;
  verdict: Verdict;
}

/** What a payload should read as. Undefined if the build's version cannot express it, null if there is no telling. */
export type Expected = Result | undefined | null;

/**
 * What home makes of each payload: the result of the version's home build, or else the build's own reading of the
 * built-in conversion. `homeRuns` are that home build's runs, where the caller has them already.
 */
export async function homeResults(
  runners: Runners,
  { cell }: RoutedCell,
  inputs: readonly Input[],
  dependence: Dependence,
  homeRuns?: readonly Run[],
): Promise<Expected[]> {
  const { build, consumer } = runners.build(cell.build);
  const home = homeBuild(consumer, cell.version);
  const runs = home && (homeRuns ?? (await runRoute(runners, home.id, [], inputs)));
  const expected = inputs.map((_, i): Expected => (runs && runs[i]?.result.kind !== 'error' ? runs[i]?.result : null));
  const canStandIn = build.reads !== cell.version && !own(dependence, build.id)?.unconverted.includes(cell.version);
  if (!canStandIn || !expected.includes(null)) return expected;

  const wanted: number[] = [];
  const converted: Input[] = [];
  for (const [i, { payload, context }] of inputs.entries()) {
    if (expected[i] !== null) continue;
    const conversion = conversionOf(runners.project, cell.version, build.reads, [], payload);
    if (conversion.refusals.length > 0) expected[i] = undefined;
    else converted[wanted.push(i) - 1] = { payload: conversion.payload, context };
  }
  for (const [n, { result }] of (await runRoute(runners, build.id, [], converted)).entries()) {
    expected[wanted[n] as number] = result.kind === 'error' ? null : result;
  }
  return expected;
}

/** Whether a lossy adapter did no more to this payload than round what could not be carried. */
export function wasRounded(
  runners: Runners,
  { cell, route }: RoutedCell,
  payload: Json,
  run: Run,
  refusals?: Refusal[],
): boolean {
  const { project } = runners;
  const lossy = adaptersOn(project, route).filter((adapter) => adapter.lossy !== undefined);
  if (lossy.length === 0 || run.delivered === undefined) return false;
  // With no fields, only the adapter itself can say that a value did not fit.
  if (project.fields.length === 0)
    return run.receipts.some((r) => r.lossy.length > 0 && lossy.some((a) => a.name === r.name));
  const { reads } = runners.build(cell.build).build;
  const refused = refusals ?? conversionOf(project, cell.version, reads, route, payload).refusals;
  if (!refused.some(({ code }) => code === 'inexact')) return false;
  const rounded = conversionOf(project, cell.version, reads, route, payload, true);
  return rounded.refusals.length === 0 && !deviation(project, reads, rounded.payload, run.delivered, true);
}

/**
 * Judges whether a run agrees with home. `base` holds the rest of the rule. The verdict is undefined if nothing failed
 * but nothing could be compared either.
 */
export function judgeAgreement(
  runners: Runners,
  routed: RoutedCell,
  payload: Json,
  run: Run,
  expected: Expected,
  dependence: Dependence,
  base: Omit<Rule, 'kind' | 'expected'>,
): Judged | undefined {
  if (expected === null) {
    const rule: Rule = { ...base, kind: 'preserve', expected: undefined, excused: true, mayRefuse: true };
    const verdict = judge(rule, run);
    return verdict.ok ? undefined : { rule, run, verdict };
  }
  const { mayRefuse, needsValidOutput, addedKeys, baseTexts, noise } = base;
  const strict: Rule = { kind: 'preserve', expected, mayRefuse, needsValidOutput, addedKeys, baseTexts, noise };
  const verdict = judge(strict, run);
  if (verdict.ok) return { rule: strict, run, verdict };

  const { cell, route } = routed;
  const { build, consumer } = runners.build(cell.build);
  const { refusals } = conversionOf(runners.project, cell.version, build.reads, route, payload);
  // If home has no use for the refused fields either, they cannot explain a difference between the two.
  const home = expected?.kind === 'reading' ? homeBuild(consumer, cell.version) : undefined;
  const usedBy = (id: string): boolean => refusals.some(({ field }) => dependsOn(dependence, id, field as string));
  const rounded = wasRounded(runners, routed, payload, run, refusals) ? (base.rounded ?? 'fails') : undefined;
  const excused = refusals.length > 0 && !usedBy(build.id) && (!home || usedBy(home.id));
  // Not a spread: one that adds keys costs Node 20 microseconds, and a replay may come here for every record.
  const rule: Rule = Object.assign(strict, { mayRefuse: mayRefuse || refusals.length > 0, excused, rounded });
  return { rule, run, verdict: judge(rule, run) };
}
