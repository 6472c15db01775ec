// Describes each failing check as a list of faults, and groups the checks that fail for one reason into a cause. A
// cause becomes a finding.

import { getChild } from '../../base/json/access.js';
import { formatPath, indexesToWildcards, type Location, type Path } from '../../base/json/path.js';
import { type Json, jsonType } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { compareText } from '../../base/problems/words.js';
import { embeddedIssues } from '../../project/fields/embedded.js';
import { getVersionSchema } from '../../project/fields/field.js';
import type { Project, SourceName } from '../../project/project.js';
import { type Difference, sameReading } from '../../runners/compare.js';
import { type Fixture, isRefusal, type Judged, type Rule, type Run } from '../../runners/result.js';
import { getValidator } from '../../schema/validator.js';
import type { RoutedCell } from '../judge/cells.js';
import { findDifferences, pickAnswer } from '../judge/judge.js';
import type { RecordPlace } from './finding.js';
import { generalisePath, makeScope, mergeScopes, type Scope } from './print-waiver.js';
import { type CodeWords, Vocabulary } from './vocabulary.js';
import { type CheckNames, type Fault, matchWaivers, type WaiverMatch } from './waivers.js';

/**
 * A map of limited size that gives the same result in whatever parts its input is added up. Entries by key, and in
 * `rest` the sum of those that did not fit. It is plain data, so it can be stored.
 */
export interface Bounded<T> {
  entries: [string, T][];
  rest: T | null;
}

export function emptyBounded<T>(): Bounded<T> {
  return { entries: [], rest: null };
}

/**
 * Adds `more` to `into`, and keeps the `max` keys that sort first. Keeping the earliest or the commonest keys would
 * depend on how the input was divided, and then jobs and shards would not agree with one pass.
 */
export function addBounded<T>(into: Bounded<T>, more: Bounded<T>, max: number, add: (into: T, more: T) => void): void {
  const addToRest = (value: T): void => {
    if (into.rest === null) into.rest = value;
    else add(into.rest, value);
  };
  const known = new Map(into.entries);
  const last = into.entries.length >= max ? into.entries.at(-1)?.[0] : undefined;
  for (const [key, value] of more.entries) {
    const existing = known.get(key);
    if (existing !== undefined) add(existing, value);
    else if (last !== undefined && key > last) addToRest(value);
    else into.entries.push([key, value]);
  }
  if (more.rest !== null) addToRest(more.rest);
  into.entries.sort(([a], [b]) => compareText(a, b));
  for (const [, value] of into.entries.splice(max)) addToRest(value);
}

/** A limit on the search for an item's partner in a longer list, to keep long lists quick. */
const MAX_LOOKAHEAD = 100;

/** What the target's schema says against the first invalid payload that an adapter wrote. */
export function listInvalidOutputIssues(project: Project, { invalid }: Run): string[] {
  if (!invalid) return [];
  const { receipt, output } = invalid;
  const schema = getVersionSchema(project, receipt.to);
  const issues = [
    ...embeddedIssues(project, receipt.to, output),
    ...(schema ? getValidator(schema).issues(output) : []),
  ];
  return issues.map(({ message }) => message);
}

/** `POST /charges`, if a list's item is an outgoing call. */
function findEndpoint(item: Json | undefined): string | undefined {
  const method = getChild(item, 'method');
  const path = getChild(item, 'path');
  return typeof method === 'string' && typeof path === 'string' ? `${method} ${path}` : undefined;
}

/** For each item of the shorter list, finds its partner: an equal item, a call to the same endpoint, or the next. */
function pairItems(shorter: readonly Json[], longer: readonly Json[]): number[] {
  let next = 0;
  return shorter.map((item, i) => {
    const spare = longer.length - next - (shorter.length - i);
    const candidates = longer.slice(next, next + Math.min(spare, MAX_LOOKAHEAD) + 1);
    let skipped = candidates.findIndex((other) => sameReading(item, other));
    if (skipped < 0) skipped = candidates.findIndex((other) => findEndpoint(other) === findEndpoint(item));
    next += Math.max(skipped, 0) + 1;
    return next - 1;
  });
}

type PathFault = { path: Location; change: string; message: string };

/** Lists of different lengths: the items that only one has, and the differences inside the items that both have. */
function listItemChanges(rule: Rule, path: Location, expected: Json[], actual: Json[]): PathFault[] {
  const hasExtra = actual.length > expected.length;
  const shorter = hasExtra ? expected : actual;
  const longer = hasExtra ? actual : expected;
  const partners = pairItems(shorter, longer);
  const paired = new Set(partners);
  const unpaired = longer.filter((_, i) => !paired.has(i)).map((item) => findEndpoint(item) ?? '');
  const inside = partners.flatMap((partner, i) => {
    const expectedIndex = hasExtra ? i : partner;
    const actualIndex = hasExtra ? partner : i;
    const found = findDifferences(rule, expected[expectedIndex] as Json, actual[actualIndex] as Json);
    return found.flatMap((difference) => listChanges(rule, difference, [...path, expectedIndex]));
  });
  const change = hasExtra ? 'extra' : 'missing';
  return [...[...new Set(unpaired)].map((message) => ({ path, change, message })), ...inside];
}

function listChanges(rule: Rule, { location, expected, actual }: Difference, parent: Location = []): PathFault[] {
  const path = [...parent, ...location];
  if (Array.isArray(expected) && Array.isArray(actual)) return listItemChanges(rule, path, expected, actual);
  if (expected === undefined) return [{ path, change: 'extra', message: '' }];
  if (actual === undefined) return [{ path, change: 'missing', message: '' }];
  return [{ path, change: jsonType(expected) === jsonType(actual) ? 'changed' : 'other type', message: '' }];
}

/**
 * Lists the faults of a failing check, of which there is at least one. Each fault needs a waiver, so whatever is left
 * out here could hide behind one.
 */
function listFaults(project: Project, { rule, run, verdict }: Judged): Fault[] {
  const code = verdict.problem as string;
  const result = verdict.sample ?? run.result;
  if ((code === 'refused' || code === 'error') && 'message' in result) {
    return [{ path: undefined, code: undefined, message: result.message || code }];
  }
  const changes = (verdict.differences ?? []).flatMap((difference) => listChanges(rule, difference));
  if (changes.length > 0 && code !== 'invalid-output') return changes.map((change) => ({ ...change, code }));

  // With nothing to compare it with, a reading is at fault as a whole.
  const path = run.result.kind === 'reading' ? [] : undefined;
  const home = pickAnswer(rule.expected);
  if (code === 'home-refuses' && isRefusal(home)) return [{ path, code, message: home.message }];
  if (code !== 'invalid-output') return [{ path, code, message: '' }];
  const misread = changes.map((change) => `${change.change} at ${formatPath(indexesToWildcards(change.path))}`);
  const details = new Set([...listInvalidOutputIssues(project, run), ...misread]);
  return (details.size > 0 ? [...details] : ['']).map((message) => ({ path, code, message }));
}

/** A failing check, with all that is needed to group it and to waive it. */
export interface FailedCheck extends CheckNames, WaiverMatch {
  code: string;
  /** The adapter that stopped the payload, or that wrote an invalid one. */
  adapter: string | null;
  /** Every path at which the readings differ. A refusal or an error has none. */
  paths: readonly Path[];
  /** The first of those paths, with wildcards for indexes and map keys. */
  generalPath: string;
  scope: Scope;
  /** The call ran out of time or ended its process. */
  lost: boolean;
}

/** The checks that failed for one reason. Its message is about the first of them. */
export interface Cause extends Problem {
  count: number;
  /** For recorded payloads: where the first few are. */
  locations: RecordPlace[];
  /** The next three are absent for records that could not be replayed. */
  scope?: Scope | undefined;
  waivers?: number[] | undefined;
  waiverGroups?: number[][] | undefined;
  lost?: boolean | undefined;
  /** No claim or policy requires these checks. */
  unrequired?: boolean | undefined;
  /** In `fuzz`: how many of them are extra tries, and not among the payloads that `outcomes` counts. */
  outsideSample?: number | undefined;
  /** How many of those extra tries were in a second time zone. */
  inSecondZone?: number | undefined;
  /** In `fuzz`: the largest share of the payloads that would fail this way with another `--runs`. */
  peakShare?: number | undefined;
}

export interface FailureOptions {
  scenario?: string;
  /** The finding's code, if it is not the verdict's. */
  code?: string;
  codeWords?: CodeWords;
  /** The context of a recorded payload, whose values must stay out of a printed waiver too. */
  context?: Json;
  /** The record holds a redacted value, which the build's messages may show in any form. */
  isRedacted?: boolean;
}

const MAX_CAUSES = 10;
const MAX_LOCATIONS = 3;
const WAIVED_KEY_PREFIX = '~';

/** Whether a payload was never sent to the build, because the build had hung too often. */
export function wasAbandoned({ run }: Judged): boolean {
  return run.result.kind === 'error' && run.result.callState === 'abandoned';
}

export function findBlamedAdapter({ run, verdict }: Judged): string | null {
  if (verdict.problem === 'invalid-output') return run.invalid?.receipt.name ?? null;
  return run.delivered === undefined ? (run.receipts.at(-1)?.name ?? null) : null;
}

/** Describes a failing check, and finds the waivers that match it. */
export function describeFailure(
  command: SourceName,
  cell: RoutedCell,
  fixture: Pick<Fixture, 'kind' | 'field' | 'changed'> & { payload?: Json },
  found: Judged,
  options: FailureOptions = {},
): FailedCheck {
  const { rule, run, verdict } = found;
  const code = options.code ?? (verdict.problem as string);
  const names: CheckNames = {
    build: cell.build.id,
    version: cell.version,
    fixture: fixture.kind,
    field: fixture.field?.name ?? null,
    scenario: options.scenario ?? null,
    outcome: verdict.outcome,
  };
  let faults = listFaults(cell.project, found);
  let readings = [pickAnswer(rule.expected), verdict.sample ?? run.result].flatMap((result) =>
    result?.kind === 'reading' ? [result.reading] : [],
  );
  if (fixture.changed) {
    // A change is one fault, at its path in the payload, wherever the readings differ.
    const [first] = faults as [Fault];
    faults = [{ ...(first.code === undefined ? first : { code, message: '' }), path: fixture.changed }];
    readings = [run.delivered ?? null];
  }
  const inputs = [fixture.payload ?? null, run.delivered ?? null, options.context ?? null];
  const origin = command !== 'replay' ? 'made' : options.isRedacted ? 'redacted' : 'recorded';
  const vocabulary = new Vocabulary(cell, options.codeWords ?? [], inputs, origin);
  const paths = faults.flatMap(({ path }) => (path ? [path] : []));
  return Object.assign(matchWaivers(cell.project.waivers, command, names, faults), names, {
    code,
    adapter: findBlamedAdapter(found),
    paths,
    generalPath: paths[0] ? formatPath(generalisePath(paths[0], vocabulary)) : '',
    scope: makeScope(names, faults, readings, vocabulary),
    lost: run.result.kind === 'error' && run.result.callState !== undefined,
  });
}

/** A key that two failures of one cell share if they have one cause. */
export function makeCauseKey({ fixture, field, code, adapter, waiverGroups, generalPath }: FailedCheck): string {
  const kind = `${fixture}\n${field ?? ''}\n${code}`;
  if (waiverGroups.length > 0) return `${WAIVED_KEY_PREFIX}${waiverGroups.join(' ')}\n${kind}`;
  return `\n${kind} ${adapter ?? ''} ${generalPath}`;
}

function addCause(into: Cause, more: Cause): void {
  into.count += more.count;
  if (into.locations.length < MAX_LOCATIONS) {
    into.locations = [...into.locations, ...more.locations].slice(0, MAX_LOCATIONS);
  }
  if (into.scope && more.scope) into.scope = mergeScopes(into.scope, more.scope);
  into.lost ||= more.lost;
}

/** Adds causes up, and keeps only so many. Waived ones are few and are all kept, since each waiver needs its count. */
export function addCauses(into: Bounded<Cause>, more: Bounded<Cause>): void {
  const isWaived = ([key]: [string, Cause]): boolean => key.startsWith(WAIVED_KEY_PREFIX);
  const waived = { entries: into.entries.filter(isWaived), rest: null };
  addBounded(waived, { entries: more.entries.filter(isWaived), rest: null }, Infinity, addCause);
  into.entries = into.entries.filter((entry) => !isWaived(entry));
  addBounded(into, { ...more, entries: more.entries.filter((entry) => !isWaived(entry)) }, MAX_CAUSES, addCause);
  into.entries.push(...waived.entries);
}

/** Groups failures by a key. Only the first failure of each cause is put into words. */
export class Causes {
  private readonly found = new Map<string, Cause>();

  add(key: string, describe: () => Problem, failure?: FailedCheck, locations: RecordPlace[] = []): Cause {
    const { scope, waivers, waiverGroups, lost } = failure ?? {};
    const more = { count: 1, locations, scope, waivers, waiverGroups, lost };
    const known = this.found.get(key);
    if (known) addCause(known, more as Cause);
    else this.found.set(key, { ...describe(), ...more });
    return this.found.get(key) as Cause;
  }

  all(): Bounded<Cause> {
    return { entries: [...this.found], rest: null };
  }
}
