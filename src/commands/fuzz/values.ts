// The values that `fuzz` tries at a place of a sample, because random ones would seldom hit them: awkward and round
// numbers, times at which a zone matters, and the constants in the user's code. If the code has `total > 500`, the
// samples are tried with 500, 501 and 499.

import { groupBy, take } from '../../base/collections.js';
import { getValue, walkValues, withValue } from '../../base/json/access.js';
import { distinct, equal } from '../../base/json/compare.js';
import { decimal, isDecimalText, isWhole, numberFromDecimal } from '../../base/json/decimal.js';
import { contains, EVERY_KEY, formatPath, indexesToWildcards, type Location, overlaps } from '../../base/json/path.js';
import { isNumeric, isObject, type Json, type Numeric } from '../../base/json/value.js';
import { getVersionSchema, listVersionPaths, type Place, Refusal } from '../../project/fields/field.js';
import { type FieldValue, listFieldValues, withFieldValue } from '../../project/fields/field-values.js';
import { readCurrency } from '../../project/fields/read.js';
import { getUnitKind, isQuantity } from '../../project/fields/units.js';
import { convertValue, writeNumber } from '../../project/fields/value.js';
import type { Project } from '../../project/project.js';
import type { Literals } from '../../runners/literals.js';
import { edgeValues, interleave } from '../../schema/generate/edge-payloads.js';
import { isMapAt } from '../../schema/lookup.js';
import type { SchemaBundle } from '../../schema/schema.js';

/** Amounts that go wrong in binary floats once they are divided, or that sit on a rounding or a unit's edge. */
const AWKWARD_AMOUNTS = [29, 1, 115, 1500, 57, 100_000, 999, 1005];
/** 1 to 9, then 10, 15 … 95 times each power of ten up to a million: where people put limits, tiers and discounts. */
const ROUND_NUMBERS = [
  ...[1, 2, 3, 4, 5, 6, 7, 8, 9],
  ...[0, 1, 2, 3, 4, 5, 6].flatMap((power) => Array.from({ length: 18 }, (_, n) => (n + 2) * 5 * 10 ** power)),
];

/** Half an hour off the hour, behind UTC, and with summer time. */
export const SECOND_ZONE = 'America/St_Johns';
/** Around midnight of a new year and of a new month, and on both sides of that zone's two clock changes. */
const ZONE_SENSITIVE_TIMES = [
  '2026-01-01T01:00:00Z',
  '2025-12-31T23:30:00Z',
  '2026-07-01T01:00:00Z',
  '2026-03-08T05:15:00Z',
  '2026-03-08T06:15:00Z',
  '2026-11-01T03:45:00Z',
  '2026-11-01T04:45:00Z',
];

const writeNumbers = (numbers: number[], place: Place): Json[] =>
  numbers.flatMap((n) => writeNumber(decimal(n), place) ?? []);

/** The edge cases of a field's schema, taking turns with the awkward amounts. */
export function listEdgeValues({ place, location }: FieldValue, bundle: SchemaBundle): Json[] {
  const awkward = isQuantity(place) ? writeNumbers(AWKWARD_AMOUNTS, place) : [];
  return [...interleave([edgeValues(bundle, location).values(), awkward.values()])];
}

/** Copies a payload with each declared amount set to each round number. */
export function* withRoundValues(project: Project, version: string, payload: Json): Generator<Json> {
  for (const target of listFieldValues(project, version, payload)) {
    const { place, value } = target;
    const isAmount = !place.values && getUnitKind(place.unit) !== 'instant' && (isQuantity(place) || isNumeric(value));
    if (!isAmount) continue;
    for (const round of writeNumbers(ROUND_NUMBERS, place)) yield withFieldValue(payload, target, round);
  }
}

/** Copies a payload with each of its times set to each moment at which a zone matters, if it can hold that exactly. */
export function withZoneSensitiveTimes(project: Project, version: string, payload: Json): Json[] {
  return listFieldValues(project, version, payload)
    .filter(({ place }) => getUnitKind(place.unit) === 'instant')
    .flatMap(({ place, location }) =>
      ZONE_SENSITIVE_TIMES.flatMap((value) => {
        const written = convertValue({ value, place: { path: [], unit: 'rfc3339' } }, place);
        return written instanceof Refusal ? [] : [withValue(payload, location, written)];
      }),
    );
}

const MAX_PLACES = 60;
const MAX_PAYLOADS = 3000;
const MAX_REPEATED_LENGTH = 300;
/** Code often converts a value before it compares it, so a constant is also tried times each of these. */
const UNIT_FACTORS = ['100', '0.01', '1000', '0.001', '60'];

export type Constant = string | number;

function makeMatchingTexts(pattern: string): string[] {
  const schema: SchemaBundle = { name: pattern, root: { type: ['string'], pattern, maxLength: 60 }, defs: [] };
  try {
    return edgeValues(schema, []).slice(0, 2) as string[];
  } catch {
    // JavaScript allows expressions that no schema does.
    return [];
  }
}

/**
 * The constants of each build's code, texts that match its regular expressions, and the values in the contexts. These
 * take turns, so that what each build compares with comes early.
 */
export function listConstants(code: readonly Literals[], contexts: readonly Json[]): Constant[] {
  const inContexts = contexts.slice(0, 8).flatMap((context) => take(walkValues(context), 30).map(([, value]) => value));
  const lists: Constant[][] = [
    ...code.flatMap(({ texts, numbers, patterns }) => [
      [...patterns.slice(0, 15).flatMap(makeMatchingTexts), ...texts],
      numbers,
    ]),
    inContexts.filter((value) => typeof value === 'string'),
    inContexts.filter((value) => typeof value === 'number'),
  ];
  return [...new Set(interleave(lists.map((list) => list.values())))];
}

/** A place in a sample, with the field that is declared there. */
interface SamplePlace {
  sample: Json;
  location: Location;
  value: Json;
  target: FieldValue | undefined;
}

/** Each place of the samples once, declared fields first. Of a list, its first item stands for all. */
function listSamplePlaces(project: Project, version: string, samples: readonly Json[]): SamplePlace[] {
  const samplePlaces = new Map<string, SamplePlace>();
  const schema = getVersionSchema(project, version);
  const isMap = (at: Location): boolean =>
    (schema !== undefined && isMapAt(schema, at)) ||
    listVersionPaths(project, version).some(
      (path) => equal(path[at.length] as Json, EVERY_KEY as never) && contains(at, path),
    );
  for (const sample of samples) {
    const targets = listFieldValues(project, version, sample);
    for (const [location, value] of walkValues(sample)) {
      const key = formatPath(indexesToWildcards(location));
      if (samplePlaces.size > 20 * MAX_PLACES) break;
      if (samplePlaces.has(key) || value === null || typeof value === 'boolean') continue;
      if (isObject(value) && !isMap(location)) continue;
      const target = targets.find((other) => formatPath(other.location) === formatPath(location));
      samplePlaces.set(key, { sample, location, value, target });
    }
  }
  return [...samplePlaces.values()].sort((a, b) => Number(!a.target) - Number(!b.target)).slice(0, MAX_PLACES);
}

/** Reads a constant as each other version would write the field, and converts it: 5 dollars gives 500 cents. */
function convertFromOtherVersions(literal: Json, { sample, target }: SamplePlace): Json[] {
  if (!target) return [];
  const { field, place, keys } = target;
  const currency = readCurrency(sample, place, keys);
  return Object.values(field.at).flatMap((other) => {
    if (other === place) return [];
    const value = other.asString && isNumeric(literal) ? String(literal) : literal;
    // Rounding is allowed, and the note of it is dropped.
    const converted = convertValue({ value, place: other, currency }, place, () => {});
    return converted instanceof Refusal ? [] : [converted];
  });
}

/** A list or a text that is as long as the constant says, and one that is longer by one. */
function repeatToLength(length: number, value: Json[] | string): Json[] {
  if (!Number.isInteger(length) || length <= 1 || length >= MAX_REPEATED_LENGTH || value.length === 0) return [];
  const items = Array.from({ length: length + 1 }, (_, i) => value[i % value.length] as Json);
  return [items.slice(0, -1), items].map((some) => (Array.isArray(value) ? some : some.join('')));
}

/** The number and its neighbours. For a list or a text, the number is taken as a length. */
function listValuesNearNumber(literal: number, samplePlace: SamplePlace): Json[] {
  const { value, target } = samplePlace;
  if (isObject(value)) return [];
  const converted = convertFromOtherVersions(literal, samplePlace);
  if (Array.isArray(value) || (typeof value === 'string' && !isDecimalText(value)))
    return [...converted, ...repeatToLength(literal, value)];
  const steps = target?.place.step || isWhole(Number(value)) ? [String(target?.place.step ?? 1)] : ['1', '0.01'];
  const near = [literal, ...converted]
    .map((centre) => decimal(centre as Numeric))
    .flatMap((centre) => [centre, ...steps.flatMap((step) => [centre.plus(step), centre.minus(step)])]);
  if (target && isQuantity(target.place)) near.push(...UNIT_FACTORS.map((factor) => decimal(literal).times(factor)));
  return near.map((number) => (typeof value === 'string' ? number.toFixed() : numberFromDecimal(number)));
}

/** The constant itself, and the sample's text with the constant at either end, which is likelier to fit a pattern. */
function listValuesWithText(literal: string, samplePlace: SamplePlace): Json[] {
  const { value, target } = samplePlace;
  // In a map, the constant is tried as a key.
  if (isObject(value)) {
    return Object.values(value)
      .slice(0, 1)
      .map((entry) => ({ ...value, [literal]: entry }));
  }
  if (Array.isArray(value)) return value.length === 0 ? [[literal]] : [];
  const converted = convertFromOtherVersions(literal, samplePlace);
  if (typeof value !== 'string') return converted.filter(isNumeric);
  if (literal === '' || target?.place.values) return [literal, ...converted];
  const atStart = [literal + value.replace(/^[A-Za-z]*[-_:./]?/, ''), literal + value.slice(literal.length)];
  const atEnd = [value + literal, value.replace(/[@.-].*/s, '') + literal];
  return [literal, ...converted, ...atStart, ...atEnd];
}

/** A sample in which one value was replaced by a constant of the user's code, or by a value derived from one. */
export interface Variant {
  payload: Json;
  location: Location;
  value: Json;
  /** The field there has `values`. */
  isEnum: boolean;
}

/** A payload for each constant and place. Some may be invalid. */
export function applyConstants(project: Project, version: string, samples: Json[], constants: Constant[]): Variant[] {
  const samplePlaces = listSamplePlaces(project, version, samples);
  const variants: Variant[] = [];
  for (const literal of constants) {
    if (variants.length >= MAX_PAYLOADS) break;
    for (const place of samplePlaces) {
      const { sample, location, target } = place;
      const isEnum = target?.place.values !== undefined;
      const values =
        typeof literal === 'string' ? listValuesWithText(literal, place) : listValuesNearNumber(literal, place);
      for (const value of distinct(values))
        variants.push({ payload: withValue(sample, location, value), location, value, isEnum });
    }
  }
  return variants;
}

/** Payloads with two constants, or with one constant in a random payload, since a fault may need both. */
export function* combineConstants(valid: readonly Variant[], random: Iterator<Json>): Generator<Json> {
  const byPlace = groupBy(valid, ({ location }) => formatPath(location));
  const firsts = take(interleave([...byPlace.values()].map((some) => some.values())), 36);
  for (const [i, { payload, location, value }] of firsts.entries()) {
    for (const second of firsts.slice(0, i))
      if (!overlaps(location, second.location)) yield withValue(payload, second.location, second.value);
    for (const other of take(random, 6))
      if (getValue(other, location) !== undefined) yield withValue(other, location, value);
  }
}
