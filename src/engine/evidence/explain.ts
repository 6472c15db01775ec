// Puts a check into the user's terms: the payload, what was read, what was right, and why, where the fields show it. If
// a failure looks like a false alarm, it suggests the consumer's setting that would stop it.

import { findMatches, getValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, indexesToWildcards } from '../../base/json/path.js';
import { show, showBoth } from '../../base/json/text.js';
import { isObject, type Json } from '../../base/json/value.js';
import { formatProblem, type Problem, type ProblemDetails } from '../../base/problems/catalogue.js';
import { formatCount } from '../../base/problems/words.js';
import { closeEmbeddedJson, findEmbeddingChanges } from '../../project/fields/embedded.js';
import { type Field, getPlace, type Place } from '../../project/fields/field.js';
import { keyedLists } from '../../project/fields/keyed.js';
import { explainFirstPlaceholder, findRoundTripFault, listPresentKeys } from '../../project/fields/read.js';
import { formatPlace, isAbsent } from '../../project/fields/stored.js';
import type { Adapter, CheckKind } from '../../project/project.js';
import { type Difference, differences, findQuantityKeys, findUnmetExpectation } from '../../runners/compare.js';
import { findNonJsonName, toReportable } from '../../runners/reading.js';
import {
  type Fixture,
  isRefusal,
  type Judged,
  type Outcome,
  quotePath,
  type Receipt,
  type Result,
  type Rule,
  type Run,
} from '../../runners/result.js';
import { convertExactly, findAdapters, isWithinTolerance, listDeviations } from '../judge/agreement.js';
import { dependsOn, type RoutedCell } from '../judge/cells.js';
import { pickAnswer } from '../judge/judge.js';
import { findBlamedAdapter, listInvalidOutputIssues } from './cause.js';

/** A reading, or a part of one, as a person would say it: `100 USD` rather than its object. */
export function formatReading(value: Json | undefined): string {
  if (value === undefined) return 'absent';
  const keys = findQuantityKeys(value);
  if (keys && isObject(value) && Object.keys(value).length === 2)
    return `${formatReading(value[keys[0]])} ${value[keys[1]]}`;
  return findNonJsonName(value) ?? show(toReportable(value));
}

/** If only the amount or the unit of a quantity differs, returns the whole quantity, so that both are shown. */
function widenToQuantity(difference: Difference, reference: Json | undefined, reading: Json | undefined): Difference {
  if (difference.location.length === 0) return difference;
  const key = String(difference.location.at(-1));
  const location = difference.location.slice(0, -1);
  const expected = getValue(reference, location);
  const actual = getValue(reading, location);
  const isQuantity = [expected, actual].every((value) => findQuantityKeys(value)?.includes(key));
  return isQuantity && Object.keys(expected ?? {}).length === 2 ? { location, expected, actual } : difference;
}

/** For example, `price as 0 USD, not 100 USD`. `reference` and `reading` are the two whole readings. */
export function describeDifference(
  difference: Difference,
  reference: Json | undefined,
  reading: Json | undefined,
): string {
  const { location, expected, actual } = widenToQuantity(difference, reference, reading);
  const where = location.length > 0 ? `${formatPath(location)} as ` : '';
  const [got, wanted] = showBoth(actual, expected, formatReading);
  if (Array.isArray(expected) && Array.isArray(actual) && (got + wanted).length > 50) {
    return `${where}${formatCount(actual.length, 'item')}, not ${expected.length}`;
  }
  // An `expect` such as "100 USD" is shown without quotes, like the amount beside it.
  const isAmountText = typeof expected === 'string' && typeof actual !== 'string' && /^[\d.-]+ \S+$/.test(expected);
  return `${where}${got}, not ${isAmountText ? expected : wanted}`;
}

const FLOAT_NOISE = 1e-9;

/** Suggests `tolerance` for tiny differences in numbers, and `refusesIn` for a list or text where none was. */
function suggestSetting({ consumer }: RoutedCell, { verdict, rule }: Judged): string | undefined {
  const changes = verdict.differences ?? [];
  if (changes.length > 0 && changes.every((change) => isWithinTolerance(FLOAT_NOISE, change))) {
    return `If this is only the noise of binary floats, add "tolerance: ${FLOAT_NOISE}" beside the builds of ${consumer.name}.`;
  }
  const isEmpty = (value: Json | undefined): boolean => isAbsent(value) || (Array.isArray(value) && value.length === 0);
  const filled =
    rule.kind === 'absence' &&
    changes.find(({ expected, actual }) => isEmpty(expected) && (Array.isArray(actual) || typeof actual === 'string'));
  if (!filled) return undefined;
  const path = formatPath(indexesToWildcards(filled.location));
  return `If that is where it reports what it refused, add "refusesIn: ${path}" beside the builds of ${consumer.name}.`;
}

const MAX_MISMATCHES = 3;

function describeUnit({ unit, currency, zone }: Place): string | undefined {
  if (unit === 'major') return currency ?? 'major units';
  if (unit === 'minor') return 'minor units';
  return unit === 'local' ? `the local time of ${zone}` : unit;
}

function describeForm(place: Place): string {
  const { scale, offset, asString, codec } = place;
  const linear = (scale ?? offset) !== undefined && `units of ${scale ?? 1}${offset ? ` from ${offset}` : ''}`;
  return (
    [describeUnit(place), linear, asString && 'text', codec && `the form of ${codec.name}`]
      .filter(Boolean)
      .join(' as ') || 'plain numbers'
  );
}

/** Says why a build finds nothing where its own version has a field. */
function describeAbsence(own: Place, other: Place | undefined, version: string, reads: string): string {
  const [list] = other ? keyedLists(own, other) : [];
  if (list) return `\`${formatPath(list.path)}\` is a map in ${version}, but a list in ${reads}`;
  const [map] = other ? keyedLists(other, own) : [];
  if (map) return `\`${formatPath(map.path)}\` is a list in ${version}, but a map in ${reads}`;
  return `\`${formatPlace(own)}\` is absent in ${version}`;
}

function describeFieldMismatch(field: Field, version: string, reads: string, payload: Json): string | undefined {
  const own = getPlace(field, reads);
  const other = getPlace(field, version);
  if (!own || (other && listPresentKeys(payload, other).length === 0)) return undefined;
  const name = `\`${formatPlace(own)}\``;
  if (listPresentKeys(payload, own).length === 0) return describeAbsence(own, other, version, reads);
  if (!other || formatPath(other.path) !== formatPath(own.path)) return undefined;
  const placeholder = equal(own.absentAs, other.absentAs)
    ? undefined
    : explainFirstPlaceholder([field], version, payload);
  if (placeholder) return placeholder;
  if (!equal(own.values, other.values)) return `${name} has other spellings in ${version}`;
  if (describeForm(own) === describeForm(other)) return undefined;
  return `${name} is in ${describeForm(other)} in ${version}, but in ${describeForm(own)} in ${reads}`;
}

/** Says how a payload of one version differs from what a build of another version expects. */
function describeMismatches(cell: RoutedCell, payload: Json): string | undefined {
  const { version } = cell;
  const { id, reads } = cell.build;
  for (const { path, before, after } of findEmbeddingChanges(cell.project, reads, version)) {
    if (findMatches(payload, path).some(({ value }) => value !== undefined))
      return `\`${formatPath(path)}\` is ${after} in ${version}, but ${before} in ${reads}`;
  }
  const fields = cell.project.fields.filter(({ name }) => dependsOn(cell.dependence, id, name));
  const all = [...new Set(fields.flatMap((field) => describeFieldMismatch(field, version, reads, payload) ?? []))];
  const rest = all.length > MAX_MISMATCHES ? [`and ${all.length - MAX_MISMATCHES} more`] : [];
  return [...all.slice(0, MAX_MISMATCHES), ...rest].join('; ') || undefined;
}

/** Says what one adapter did that exact conversion would not. With `field`, only a deviation in that field counts. */
function describeAdapterFault(cell: RoutedCell, input: Json, output: Json, field?: Field): string | undefined {
  const { project, route } = cell;
  const who = route.join(' > ');
  const exact = convertExactly(cell, input);
  if (exact.refusals[0]) return `${who} converted it, though ${exact.refusals[0].message}`;
  const target = (findAdapters(project, route).at(-1) as Adapter).to;
  const found = listDeviations(project, target, exact.payload, output).find(
    (one) => (field ?? one.field) === one.field,
  );
  if (!found) return undefined;
  const [written, wanted] = showBoth(found.written, found.exact);
  if (written === wanted) return `${who} wrote ${quotePath(found.location)} differently from exact conversion`;
  return `${who} wrote ${quotePath(found.location)} as ${written}, where exact conversion gives ${wanted}`;
}

/** Says why a build misread a valid payload of another version, where the declared fields show it. */
function findReason(cell: RoutedCell, { kind, payload, withoutLegacy }: Fixture, run: Run): string | undefined {
  const { project, build, version, route } = cell;
  const { delivered, between = [] } = run;
  if (build.reads === version || delivered === undefined || (kind !== 'base' && kind !== 'valid')) return undefined;
  if (route.length === 0) return describeMismatches(cell, payload);
  const ofWholeRoute = describeAdapterFault(cell, withoutLegacy, delivered);
  if (ofWholeRoute === undefined || route.length === 1) return ofWholeRoute;
  // Hold each adapter of a chain to the payload that it was given, in the field that came out wrong at the end.
  const exact = convertExactly(cell, withoutLegacy);
  const [wrong] = exact.refusals.length > 0 ? [] : listDeviations(project, build.reads, exact.payload, delivered);
  const stages = [withoutLegacy, ...between, delivered];
  const faults = route.map((name, i) =>
    describeAdapterFault({ ...cell, route: [name] }, stages[i] as Json, stages[i + 1] as Json, wrong?.field),
  );
  return faults.find(Boolean) ?? ofWholeRoute;
}

/** Gathers the words for a failing verdict. `expectation` is the scenario's `expect`. */
export function gatherProblemDetails(
  cell: RoutedCell,
  fixture: Fixture,
  found: Judged,
  expectation?: Json,
): ProblemDetails | undefined {
  const { rule, run, verdict } = found;
  const { problem } = verdict;
  if (problem === undefined) return undefined;
  const { project, build, version, claim, route } = cell;
  const result = verdict.sample ?? run.result;
  const expected = pickAnswer(rule.expected);
  const reference = expected?.kind === 'reading' ? expected.reading : undefined;
  const reading = result.kind === 'reading' ? result.reading : undefined;
  const change =
    verdict.differences?.[0] ??
    (reference === undefined ? undefined : differences(reference, reading).next().value) ??
    (expectation === undefined ? undefined : findUnmetExpectation(expectation, reading));
  const adapter = findBlamedAdapter(found);
  const [refusal] = problem === 'no-reference' ? convertExactly(cell, fixture.withoutLegacy).refusals : [];
  const cannotBeHeld = refusal !== undefined && refusal.code !== 'missing';
  const fault = problem === 'round-trip' ? findRoundTripFault(project, version, fixture.withoutLegacy) : undefined;

  let cause: string | undefined;
  if (cannotBeHeld) cause = refusal.message;
  else if (problem === 'conflict-read') cause = fixture.conflict ?? fixture.description;
  else cause = fault?.message ?? findReason(cell, fixture, run);

  // If this build gave a reading, the message to quote is the home build's refusal.
  const quoted = result.kind === 'reading' || result.kind === 'model' ? expected : result;
  let message = quoted && 'message' in quoted ? quoted.message : '';
  if (problem === 'invalid-output') message = listInvalidOutputIssues(project, run)[0] ?? '';

  return {
    code: cannotBeHeld ? 'unsayable' : problem,
    who: adapter === null ? build.id : `adapter ${adapter}`,
    difference: change
      ? describeDifference(change, reference, reading)
      : `${formatReading(reading)}, with no home reading to confirm it`,
    reading: result.kind === 'model' ? 'the unchanged text' : formatReading(reading),
    description: fixture.description,
    cause,
    message,
    field: fault?.field ?? fixture.field?.name ?? 'the field',
    hasExpect: expectation !== undefined,
    route: route.length > 0 ? 'adapter' : build.reads === version || claim === 'dual-field' ? 'home' : 'direct',
    agreement: run.result.kind === 'model' ? `${verdict.agreed} of ${run.result.samples.length} agreed` : '',
    settingHint: suggestSetting(cell, found),
  };
}

/** Puts a verdict's problem into words. Undefined if it has none. */
export function explainFailure(
  cell: RoutedCell,
  fixture: Fixture,
  found: Judged,
  expectation?: Json,
): Problem | undefined {
  const details = gatherProblemDetails(cell, fixture, found, expectation);
  return details && formatProblem(details);
}

/** What happened to one payload in one cell, as answers and reports show it: the adapters, and both readings. */
export interface Evidence {
  fixture: CheckKind;
  /** Null where no single field applies. */
  field: string | null;
  outcome: Outcome;
  payload: Json;
  adapters: Receipt[];
  /** The reading that was right, if there is one. `NaN`, infinities and invalid dates are shown as text. */
  expected?: Json | undefined;
  /** Set if the build should not give a full reading. `expected` is then that of the unchanged payload. */
  wanted?: 'refusal' | 'refusal-or-nulls' | undefined;
  /** The reading that the build gave, if it gave one. */
  actual?: Json | undefined;
  /** The message of a refusal or an error. */
  message?: string | undefined;
  problem?: Problem | undefined;
}

export const toReportedReading = (result: Result | undefined): Json | undefined =>
  result?.kind === 'reading' ? toReportable(result.reading) : undefined;

function findWantedRefusal({ kind, usesField, expected }: Rule): Evidence['wanted'] {
  if (kind === 'absence') return usesField ? 'refusal-or-nulls' : undefined;
  if (kind === 'conflict') return usesField ? 'refusal' : undefined;
  return kind === 'refuse' || (expected && isRefusal(expected)) ? 'refusal' : undefined;
}

export function makeEvidence(
  { project, version }: RoutedCell,
  fixture: Fixture,
  { rule, run, verdict }: Judged,
  problem: Problem | undefined,
): Evidence {
  const result = verdict.sample ?? run.result;
  return {
    fixture: fixture.kind,
    field: fixture.field?.name ?? null,
    outcome: verdict.outcome,
    payload: closeEmbeddedJson(project, version, fixture.payload),
    adapters: [...run.receipts],
    expected: toReportedReading(pickAnswer(rule.expected)),
    wanted: findWantedRefusal(rule),
    actual: toReportedReading(result),
    message: 'message' in result ? result.message : undefined,
    problem,
  };
}
