// Makes payloads from the constants in the user's code. If the code has `total > 500`, the samples are tried with 500,
// 501 and 499, which random values would seldom hit.

import { getValue, walkValues, withValue } from '../../base/json/access.js';
import { distinct, equal } from '../../base/json/compare.js';
import { decimal, isDecimalText, isWhole, numberFromDecimal } from '../../base/json/decimal.js';
import { contains, EVERY_KEY, formatPath, indexesToWildcards, type Location, overlaps } from '../../base/json/path.js';
import { isNumeric, isObject, type Json, type Numeric } from '../../base/json/value.js';
import { getVersionSchema, listVersionPaths, Refusal } from '../../project/fields/field.js';
import { type FieldValue, listFieldValues } from '../../project/fields/field-values.js';
import { readCurrency } from '../../project/fields/read.js';
import { isQuantity } from '../../project/fields/units.js';
import { convertValue } from '../../project/fields/value.js';
import type { Project } from '../../project/project.js';
import type { Literals } from '../../runners/literals.js';
import { edgeValues, interleave } from '../../schema/generate/edge-payloads.js';
import { isMapAt } from '../../schema/lookup.js';

const MOST_PLACES = 60;
const MOST_PAYLOADS = 3000;
const LONGEST_REPEATED_VALUE = 300;
/** Code often converts a value before it compares it, so a constant is also tried times each of these. */
const UNIT_FACTORS = ['100', '0.01', '1000', '0.001', '60'];

export type Constants = Pick<Literals, 'texts' | 'numbers'>;

/**
 * The constants of each build's code, with texts that match its regular expressions, and last the values in the
 * contexts.
 */
export function listConstants(all: readonly Literals[], contexts: readonly Json[]): Constants[] {
  const makeMatchingTexts = (pattern: string): string[] => {
    try {
      return edgeValues({ name: pattern, root: { type: ['string'], pattern, maxLength: 60 }, defs: [] }, []).slice(
        0,
        2,
      ) as string[];
    } catch {
      // JavaScript allows expressions that no schema does.
      return [];
    }
  };
  const contextValues = contexts
    .slice(0, 8)
    .flatMap((context) => [...walkValues(context)].slice(0, 30).map(([, value]) => value));
  return [
    ...all.map(({ texts, numbers, patterns }) => ({
      texts: [...patterns.slice(0, 15).flatMap(makeMatchingTexts), ...texts],
      numbers,
    })),
    {
      texts: contextValues.filter((value) => typeof value === 'string'),
      numbers: contextValues.filter((value) => typeof value === 'number'),
    },
  ];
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
      if (samplePlaces.size > 20 * MOST_PLACES) break;
      if (
        samplePlaces.has(key) ||
        value === null ||
        typeof value === 'boolean' ||
        (isObject(value) && !isMap(location))
      )
        continue;
      samplePlaces.set(key, {
        sample,
        location,
        value,
        target: targets.find((other) => formatPath(other.location) === formatPath(location)),
      });
    }
  }
  return [...samplePlaces.values()].sort((a, b) => Number(!a.target) - Number(!b.target)).slice(0, MOST_PLACES);
}

/** Reads a constant as each other version would write the field, and converts it: 5 dollars gives 500 cents. */
function convertFromOtherVersions(literal: Json, { sample, target }: SamplePlace): Json[] {
  if (!target) return [];
  const { field, place, keys } = target;
  const currency = readCurrency(sample, place, keys);
  return Object.values(field.at).flatMap((other) => {
    const value = other.asString && isNumeric(literal) ? String(literal) : literal;
    const converted = other === place ? undefined : convertValue({ value, place: other, currency }, place, () => {});
    return converted === undefined || converted instanceof Refusal ? [] : [converted];
  });
}

/** The number and its neighbours. For a list or a text, the number is taken as a length. */
function listValuesNearNumber(literal: number, samplePlace: SamplePlace): Json[] {
  const { value, target } = samplePlace;
  if (isObject(value)) return [];
  if (Array.isArray(value) || (typeof value === 'string' && !isDecimalText(value))) {
    const lengths =
      Number.isInteger(literal) && literal > 1 && literal < LONGEST_REPEATED_VALUE && value.length > 0
        ? [literal, literal + 1]
        : [];
    const runs = lengths.map((length) => Array.from({ length }, (_, i) => value[i % value.length] as Json));
    return [
      ...convertFromOtherVersions(literal, samplePlace),
      ...runs.map((run) => (Array.isArray(value) ? run : run.join(''))),
    ];
  }
  const centres = [
    decimal(literal),
    ...convertFromOtherVersions(literal, samplePlace).map((other) => decimal(other as Numeric)),
  ];
  const steps = [
    ...new Set([String(target?.place.step ?? 1), ...(target?.place.step || isWhole(Number(value)) ? [] : ['0.01'])]),
  ];
  const near = centres.flatMap((centre) => [
    centre,
    ...steps.flatMap((step) => [centre.plus(step), centre.minus(step)]),
  ]);
  const inOwnUnits =
    target && isQuantity(target.place) ? UNIT_FACTORS.map((factor) => decimal(literal).times(factor)) : [];
  return [...near, ...inOwnUnits].map((number) =>
    typeof value === 'string' ? number.toFixed() : numberFromDecimal(number),
  );
}

/** The constant itself, and the sample's text with the constant at either end, which is likelier to fit a pattern. */
function listValuesWithText(literal: string, samplePlace: SamplePlace): Json[] {
  const { value } = samplePlace;
  if (isObject(value))
    return Object.values(value)
      .slice(0, 1)
      .map((entry) => ({ ...value, [literal]: entry }));
  if (Array.isArray(value)) return value.length === 0 ? [[literal]] : [];
  if (typeof value !== 'string') return convertFromOtherVersions(literal, samplePlace).filter(isNumeric);
  const joined = [
    literal + value.replace(/^[A-Za-z]*[-_:./]?/, ''),
    literal + value.slice(literal.length),
    value + literal,
    value.replace(/[@.-].*/s, '') + literal,
  ];
  return [
    literal,
    ...convertFromOtherVersions(literal, samplePlace),
    ...(literal === '' || samplePlace.target?.place.values ? [] : joined),
  ];
}

/** A sample in which one value was replaced by a constant of the user's code, or by a value derived from one. */
export interface SampleWithConstant {
  payload: Json;
  location: Location;
  value: Json;
  /** The field there has `values`. */
  isEnum: boolean;
}

/**
 * A payload for each place and constant, starting with the constants that the code compares with. Some may be invalid.
 */
export function makeConstantPayloads(
  project: Project,
  version: string,
  samples: readonly Json[],
  all: readonly Constants[],
): SampleWithConstant[] {
  const samplePlaces = listSamplePlaces(project, version, samples);
  const ranked = interleave(
    all.flatMap(({ texts, numbers }): Iterator<string | number>[] => [texts.values(), numbers.values()]),
  );
  const seeded: SampleWithConstant[] = [];
  for (const literal of new Set(ranked)) {
    if (seeded.length >= MOST_PAYLOADS) break;
    for (const samplePlace of samplePlaces) {
      const { sample, location, target } = samplePlace;
      for (const value of distinct(
        typeof literal === 'string'
          ? listValuesWithText(literal, samplePlace)
          : listValuesNearNumber(literal, samplePlace),
      )) {
        seeded.push({
          payload: withValue(sample, location, value),
          location,
          value,
          isEnum: target?.place.values !== undefined,
        });
      }
    }
  }
  return seeded;
}

/** Payloads with two constants, or with one constant in a random payload, since a fault may need both. */
export function* combineConstants(valid: readonly SampleWithConstant[], random: Iterator<Json>): Generator<Json> {
  const byPlace = new Map<string, SampleWithConstant[]>();
  for (const one of valid)
    byPlace.set(formatPath(one.location), [...(byPlace.get(formatPath(one.location)) ?? []).slice(0, 40), one]);
  const firsts = [...interleave([...byPlace.values()].map((some) => some.values()))].slice(0, 36);
  for (const [i, first] of firsts.entries()) {
    for (const second of firsts.slice(0, i))
      if (!overlaps(first.location, second.location)) yield withValue(first.payload, second.location, second.value);
    for (let n = 0, next = random.next(); n < 6 && !next.done; n++, next = random.next()) {
      if (getValue(next.value, first.location) !== undefined) yield withValue(next.value, first.location, first.value);
    }
  }
}
