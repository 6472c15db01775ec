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
const LONGEST_RUN = 300;
/** Code often works in a unit of its own. */
const OWN_UNITS = ['100', '0.01', '1000', '0.001', '60'];

export type Constants = Pick<Literals, 'texts' | 'numbers'>;

/** The code's constants, with a text for each of its regular expressions; and those of the contexts, which it may compare with too. */
export function constantsOf(all: readonly Literals[], contexts: readonly Json[]): Constants[] {
  const matching = (pattern: string): string[] => {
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
  const given = contexts
    .slice(0, 8)
    .flatMap((context) => [...walkValues(context)].slice(0, 30).map(([, value]) => value));
  return [
    ...all.map(({ texts, numbers, patterns }) => ({
      texts: [...patterns.slice(0, 15).flatMap(matching), ...texts],
      numbers,
    })),
    {
      texts: given.filter((value) => typeof value === 'string'),
      numbers: given.filter((value) => typeof value === 'number'),
    },
  ];
}

/** A place in a sample, with the field that is declared there. */
interface Seat {
  sample: Json;
  location: Location;
  value: Json;
  target: FieldValue | undefined;
}

/** Each place of the samples once, declared fields first. Of a list, its first item stands for all. */
function seatsIn(project: Project, version: string, samples: readonly Json[]): Seat[] {
  const seats = new Map<string, Seat>();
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
      if (seats.size > 20 * MOST_PLACES) break;
      if (seats.has(key) || value === null || typeof value === 'boolean' || (isObject(value) && !isMap(location)))
        continue;
      seats.set(key, {
        sample,
        location,
        value,
        target: targets.find((other) => formatPath(other.location) === formatPath(location)),
      });
    }
  }
  return [...seats.values()].sort((a, b) => Number(!a.target) - Number(!b.target)).slice(0, MOST_PLACES);
}

/** A constant as this place would write it, if some version's code meant it in that version's form. */
function conversionsOf(literal: Json, { sample, target }: Seat): Json[] {
  if (!target) return [];
  const { field, place, keys } = target;
  const currency = readCurrency(sample, place, keys);
  return Object.values(field.at).flatMap((other) => {
    const value = other.asString && isNumeric(literal) ? String(literal) : literal;
    const converted = other === place ? undefined : convertValue({ value, place: other, currency }, place, () => {});
    return converted === undefined || converted instanceof Refusal ? [] : [converted];
  });
}

function numbersNear(literal: number, seat: Seat): Json[] {
  const { value, target } = seat;
  if (isObject(value)) return [];
  if (Array.isArray(value) || (typeof value === 'string' && !isDecimalText(value))) {
    const lengths =
      Number.isInteger(literal) && literal > 1 && literal < LONGEST_RUN && value.length > 0
        ? [literal, literal + 1]
        : [];
    const runs = lengths.map((length) => Array.from({ length }, (_, i) => value[i % value.length] as Json));
    return [...conversionsOf(literal, seat), ...runs.map((run) => (Array.isArray(value) ? run : run.join('')))];
  }
  const centres = [decimal(literal), ...conversionsOf(literal, seat).map((other) => decimal(other as Numeric))];
  const steps = [
    ...new Set([String(target?.place.step ?? 1), ...(target?.place.step || isWhole(Number(value)) ? [] : ['0.01'])]),
  ];
  const near = centres.flatMap((centre) => [
    centre,
    ...steps.flatMap((step) => [centre.plus(step), centre.minus(step)]),
  ]);
  const inOwnUnits =
    target && isQuantity(target.place) ? OWN_UNITS.map((factor) => decimal(literal).times(factor)) : [];
  return [...near, ...inOwnUnits].map((number) =>
    typeof value === 'string' ? number.toFixed() : numberFromDecimal(number),
  );
}

/** The text itself, and the sample's own with it at either end, in ways that tend to keep a pattern. */
function textsWith(literal: string, seat: Seat): Json[] {
  const { value } = seat;
  if (isObject(value))
    return Object.values(value)
      .slice(0, 1)
      .map((entry) => ({ ...value, [literal]: entry }));
  if (Array.isArray(value)) return value.length === 0 ? [[literal]] : [];
  if (typeof value !== 'string') return conversionsOf(literal, seat).filter(isNumeric);
  const joined = [
    literal + value.replace(/^[A-Za-z]*[-_:./]?/, ''),
    literal + value.slice(literal.length),
    value + literal,
    value.replace(/[@.-].*/s, '') + literal,
  ];
  return [literal, ...conversionsOf(literal, seat), ...(literal === '' || seat.target?.place.values ? [] : joined)];
}

/** A sample with one place at a constant of the user's code, beside one, or at its conversion. */
export interface Seeded {
  payload: Json;
  location: Location;
  value: Json;
  /** The field there has `values`. */
  isEnum: boolean;
}

/** Every place at every constant, those that the code compares with first. They are not yet known to be valid. */
export function literalPayloads(
  project: Project,
  version: string,
  samples: readonly Json[],
  all: readonly Constants[],
): Seeded[] {
  const seats = seatsIn(project, version, samples);
  const ranked = interleave(
    all.flatMap(({ texts, numbers }): Iterator<string | number>[] => [texts.values(), numbers.values()]),
  );
  const seeded: Seeded[] = [];
  for (const literal of new Set(ranked)) {
    if (seeded.length >= MOST_PAYLOADS) break;
    for (const seat of seats) {
      const { sample, location, target } = seat;
      for (const value of distinct(
        typeof literal === 'string' ? textsWith(literal, seat) : numbersNear(literal, seat),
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

/** A fault may need two constants at once, or a constant beside an awkward value. */
export function* combined(valid: readonly Seeded[], random: Iterator<Json>): Generator<Json> {
  const byPlace = new Map<string, Seeded[]>();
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
