import type Big from 'big.js';
import { array, bigInt, constant, noShrink } from 'fast-check';
import { without, withValue } from '../json/access.js';
import { decimal, decimalPlaces, isComputable, numberFromDecimal } from '../json/decimal.js';
import { isNumeric, isObject, type Json, type Numeric } from '../json/value.js';
import { distinct } from './rules/fingerprint.js';

// fast-check's `jsonValue` would rename keys, and turn 2.5 into 1.1e-154, so its shrinkers are used one level at a time.
const LISTS = array<unknown>(noShrink(constant(null)));
const WHOLES = bigInt();

/** What is left of `items` with a run taken out, the longest runs first. */
function shorter<T>(items: T[], most: number): Iterable<T[]> {
  return LISTS.shrink(items, undefined)
    .take(most)
    .map(({ value }) => value as T[]);
}

function nearerZero(whole: Big): Big[] {
  return [...WHOLES.shrink(BigInt(whole.toFixed()), undefined).take(64)].map(({ value }) => decimal(String(value)));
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
  // People set limits at round numbers, which halving is slow to reach.
  const round = [decimal(`1e${whole.e}`).times(number.s), whole.prec(1, 0), whole.prec(2, 0)];
  const candidates = [
    ...[decimal(0), decimal(1), decimal(-1), number.abs(), fraction],
    ...nearerZero(decimal(decimalPlaces(value))).map((places) => number.round(places.toNumber(), 0)),
    ...[...round, ...nearerZero(whole)].map((part) => part.plus(fraction)),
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
  for (const rest of shorter(characters, 64)) yield rest.join('');
  const plainest = (c: string): string => (/\d/.test(c) ? '0' : /[A-Z]/.test(c) ? 'A' : 'a');
  const plain = characters.map(plainest);
  if (plain.join('') !== text) yield plain.join('');
  for (const [i, c] of plain.slice(0, 40).entries()) if (c !== characters[i]) yield characters.with(i, c).join('');
}

function* withFewerChildren(value: Json): Generator<Json> {
  if (Array.isArray(value)) yield* shorter(value, 256);
  if (!isObject(value)) return;
  for (const rest of shorter(Object.entries(value), 16)) yield Object.fromEntries(rest);
  for (const key of Object.keys(value)) yield without(value, [key]);
}

function smallerScalars(value: Json): Iterable<Json> {
  if (isNumeric(value)) return smallerNumbers(value);
  return typeof value === 'string' ? smallerTexts(value) : value === true ? [false] : [];
}

/** The length of a value with its numbers in full and each character counted once, so that no other step adds to it. */
function sizeOf(value: Json): number {
  if (isNumeric(value)) return isComputable(decimal(value)) ? decimal(value).abs().toFixed().length : 2000;
  if (typeof value === 'string') return 1 + [...value].length;
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((sum: number, child) => sum + sizeOf(child), 1);
}

/** Every item made like the smallest, since a list that has to stay long would otherwise shrink one value at a time. */
function levelled(value: Json): Json[] {
  if (!Array.isArray(value) || value.length <= 3) return [];
  const sizes = value.map(sizeOf);
  const least = sizes.reduce((a, b) => Math.min(a, b));
  return sizes.some((size) => size > least) ? [Array(value.length).fill(value[sizes.indexOf(least)])] : [];
}

/** The value with one change at one place, outer places first. */
function* changed(value: Json, change: (part: Json) => Iterable<Json>): Generator<Json> {
  yield* distinct(change(value));
  for (const [key, child] of Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : []) {
    for (const candidate of changed(child, change)) yield withValue(value, [key], candidate);
  }
}

/**
 * Values like this one but simpler, the boldest first, with no regard to any schema. None has a greater `sizeOf`,
 * and one of the same size is simpler in one scalar, so taking one after another comes to an end.
 */
export function* smaller(value: Json): Generator<Json> {
  for (const change of [withFewerChildren, levelled, smallerScalars]) yield* changed(value, change);
}
