import type Big from 'big.js';
import { without, withValue } from '../json/access.js';
import { decimal, isComputable, numberFromDecimal } from '../json/decimal.js';
import { isNumeric, isObject, type Json, type JsonObject, type Numeric } from '../json/value.js';
import { distinct } from './rules/fingerprint.js';

/** What is left of `items` with a run taken out: all of them, each half, each quarter, down to each one. */
function* withoutRuns<T>(items: readonly T[], mostRuns: number): Generator<T[]> {
  for (let size = items.length; size > 0; size = size > 1 ? Math.ceil(size / 2) : 0) {
    const runs = Math.ceil(items.length / size);
    for (let run = runs - 1; run >= Math.max(0, runs - mostRuns); run--) yield items.toSpliced(run * size, size);
  }
}

/** Numbers are ordered by their count of digits, then by size, then by sign, and no such order descends for ever. */
function isSimpler(a: Big, b: Big): boolean {
  const digits = (value: Big): number => value.abs().toFixed().length;
  return (digits(a) - digits(b) || a.abs().cmp(b.abs()) || b.cmp(a)) < 0;
}

function smallerNumbers(value: Numeric): Numeric[] {
  const number = decimal(value);
  if (!isComputable(number)) return [0, 1];
  const whole = number.round(0, 0);
  const fraction = number.minus(whole);
  const text = whole.abs().toFixed();
  const powers = [...text.slice(0, 24)].map((_, i) => decimal(`1e${i}`).times(number.s));
  const wholes = [
    ...[decimal(0), ...powers, ...[1, 2, 3].map((digits) => whole.prec(digits, 0))],
    ...[text.slice(1), text.slice(0, -1)].map((digits) => decimal(digits || 0).times(number.s)),
    ...[0.5, 0.75, 0.9].map((share) => whole.times(share).round(0, 0)),
    ...powers.toReversed().map((power) => whole.minus(power)),
  ];
  const places = [0, 1, 2, 3, 6, Math.max(0, number.c.length - number.e - 2)];
  const candidates = [
    ...[decimal(0), decimal(1), decimal(-1), number.abs(), fraction],
    ...places.map((count) => number.round(count, 0)),
    ...wholes.map((part) => part.plus(fraction)),
    ...(fraction.eq(0) ? [] : ['0.1', '0.5', '0.01', '0.001'].map((part) => whole.plus(decimal(part).times(number.s)))),
  ];
  const simpler = candidates.filter((candidate) => isSimpler(candidate, number));
  const numbers = simpler.map((candidate) => (candidate.eq(0) ? 0 : numberFromDecimal(candidate)));
  // A number that a double holds must not shrink into one that it does not.
  return numbers.filter((candidate) => typeof candidate === 'number' || typeof value !== 'number');
}

/** Text is ordered by length, then by how many characters are not yet the plainest of their kind. */
function* smallerTexts(text: string): Generator<string> {
  const characters = [...text];
  for (const rest of withoutRuns(characters, 32)) yield rest.join('');
  const plainest = (c: string): string => (/\d/.test(c) ? '0' : /[A-Z]/.test(c) ? 'A' : 'a');
  const plain = characters.map(plainest);
  if (plain.join('') !== text) yield plain.join('');
  for (const [i, c] of plain.slice(0, 40).entries()) if (c !== characters[i]) yield characters.with(i, c).join('');
}

function* smallerObjects(object: JsonObject): Generator<Json> {
  const entries = Object.entries(object);
  if (entries.length > 2) for (const rest of withoutRuns(entries, 8)) yield Object.fromEntries(rest);
  for (const [key] of entries) yield without(object, [key]);
}

/** The candidates that drop keys and items, or those that change a scalar, outer places first. */
function* changes(value: Json, scalars: boolean): Generator<Json> {
  if (Array.isArray(value) || isObject(value)) {
    if (!scalars) yield* distinct(Array.isArray(value) ? withoutRuns(value, 128) : smallerObjects(value));
    for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      for (const candidate of changes(child, scalars)) yield withValue(value, [key], candidate);
    }
  } else if (scalars && isNumeric(value)) yield* distinct(smallerNumbers(value));
  else if (scalars && typeof value === 'string') yield* distinct(smallerTexts(value));
  else if (scalars && value === true) yield false;
}

/** The length of a value with its numbers in full and each character counted once, so that no other step adds to it. */
function sizeOf(value: Json): number {
  if (isNumeric(value)) return isComputable(decimal(value)) ? decimal(value).abs().toFixed().length : 2000;
  if (typeof value === 'string') return 1 + [...value].length;
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((sum: number, child) => sum + sizeOf(child), 1);
}

/** Every item made like the smallest, since a list that has to stay long would otherwise shrink one value at a time. */
function* levelled(value: Json): Generator<Json> {
  if (!Array.isArray(value) && !isObject(value)) return;
  if (Array.isArray(value) && value.length > 3) {
    const sizes = value.map(sizeOf);
    const least = sizes.reduce((a, b) => Math.min(a, b));
    if (sizes.some((size) => size > least)) yield Array<Json>(value.length).fill(value[sizes.indexOf(least)] as Json);
  }
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    for (const candidate of levelled(child)) yield withValue(value, [key], candidate);
  }
}

/**
 * Values like this one but simpler, the boldest first, with no regard to any schema. None has a greater `sizeOf`,
 * and one of the same size is simpler in one scalar, so taking one after another comes to an end.
 */
export function* smaller(value: Json): Generator<Json> {
  yield* changes(value, false);
  yield* levelled(value);
  yield* changes(value, true);
}
