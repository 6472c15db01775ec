// Proposes simpler versions of a JSON value, so that a failing payload can be reduced to a small example.

import type Big from 'big.js';
import { array, bigInt, constant, noShrink } from 'fast-check';
import { withoutPath, withValue } from '../../base/json/access.js';
import { distinct } from '../../base/json/compare.js';
import { decimal, decimalPlaces, isComputable, numberFromDecimal } from '../../base/json/decimal.js';
import { isNumeric, isObject, type Json, type Numeric } from '../../base/json/value.js';

// fast-check's `jsonValue` would rename keys and turn 2.5 into 1.1e-154, so only these two of its shrinkers are used.
const LIST_SHRINKER = array<unknown>(noShrink(constant(null)));
const INTEGER_SHRINKER = bigInt();

/** Copies of `items` with a stretch removed, the longest stretches first. */
function shorterLists<T>(items: T[], maxCount: number): Iterable<T[]> {
  return LIST_SHRINKER.shrink(items, undefined)
    .take(maxCount)
    .map(({ value }) => value as T[]);
}

function integersNearerZero(whole: Big): Big[] {
  return [...INTEGER_SHRINKER.shrink(BigInt(whole.toFixed()), undefined).take(64)].map(({ value }) =>
    decimal(String(value)),
  );
}

/** Orders numbers by their count of digits, then by magnitude, then by sign. No number can get simpler for ever. */
function isSimpler(a: Big, b: Big): boolean {
  const digits = (value: Big): number => value.abs().toFixed().length;
  return (digits(a) - digits(b) || a.abs().cmp(b.abs()) || b.cmp(a)) < 0;
}

function smallerNumbers(value: Numeric): Numeric[] {
  const number = decimal(value);
  if (!isComputable(number)) return [0, 1];
  const whole = number.round(0, 0);
  const fraction = number.minus(whole);
  // Limits in code are often round numbers, which halving is slow to reach.
  const round = [decimal(`1e${whole.e}`).times(number.s), whole.prec(1, 0), whole.prec(2, 0)];
  const candidates = [
    ...[decimal(0), decimal(1), decimal(-1), number.abs(), fraction],
    ...integersNearerZero(decimal(decimalPlaces(value))).map((places) => number.round(places.toNumber(), 0)),
    ...[...round, ...integersNearerZero(whole)].map((part) => part.plus(fraction)),
    ...(fraction.eq(0) ? [] : ['0.1', '0.5', '0.01', '0.001'].map((part) => whole.plus(decimal(part).times(number.s)))),
  ];
  const simpler = candidates.filter((candidate) => isSimpler(candidate, number));
  const numbers = simpler.map(numberFromDecimal);
  // A number that a double holds must not shrink into one that it does not.
  return numbers.filter((candidate) => typeof candidate === 'number' || typeof value !== 'number');
}

/** Shorter texts first, and then texts with characters replaced by `0`, `A` or `a`. */
function* smallerTexts(text: string): Generator<string> {
  const characters = [...text];
  for (const rest of shorterLists(characters, 64)) yield rest.join('');
  const simplestCharacter = (c: string): string => (/\d/.test(c) ? '0' : /[A-Z]/.test(c) ? 'A' : 'a');
  const plain = characters.map(simplestCharacter);
  if (plain.join('') !== text) yield plain.join('');
  for (const [i, c] of plain.slice(0, 40).entries()) if (c !== characters[i]) yield characters.with(i, c).join('');
}

function* withFewerChildren(value: Json): Generator<Json> {
  if (Array.isArray(value)) yield* shorterLists(value, 256);
  if (!isObject(value)) return;
  for (const rest of shorterLists(Object.entries(value), 16)) yield Object.fromEntries(rest);
  for (const key of Object.keys(value)) yield withoutPath(value, [key]);
}

function smallerScalars(value: Json): Iterable<Json> {
  if (isNumeric(value)) return smallerNumbers(value);
  return typeof value === 'string' ? smallerTexts(value) : value === true ? [false] : [];
}

/** A size that shrinking never increases. Numbers count by their digits, and text by its characters. */
function measure(value: Json): number {
  if (isNumeric(value)) return isComputable(decimal(value)) ? decimal(value).abs().toFixed().length : 2000;
  if (typeof value === 'string') return 1 + [...value].length;
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((sum: number, child) => sum + measure(child), 1);
}

/** The list with every item replaced by the smallest. A list that must stay long would shrink very slowly otherwise. */
function withEqualItems(value: Json): Json[] {
  if (!Array.isArray(value) || value.length <= 3) return [];
  const sizes = value.map(measure);
  const min = sizes.reduce((a, b) => Math.min(a, b));
  return sizes.some((size) => size > min) ? [Array(value.length).fill(value[sizes.indexOf(min)])] : [];
}

/** Copies of the value, each with `change` applied at one place. Outer places come first. */
function* applyEverywhere(value: Json, change: (part: Json) => Iterable<Json>): Generator<Json> {
  yield* distinct(change(value));
  if (!Array.isArray(value) && !isObject(value)) return;
  const children = Array.isArray(value) ? value.entries() : Object.entries(value);
  for (const [key, child] of children) {
    for (const candidate of applyEverywhere(child, change)) yield withValue(value, [key], candidate);
  }
}

/**
 * Simpler versions of a value, the largest reductions first. They ignore any schema. Each is smaller, or has one
 * simpler scalar, so repeated shrinking comes to an end.
 */
export function* proposeSimpler(value: Json): Generator<Json> {
  for (const change of [withFewerChildren, withEqualItems, smallerScalars]) yield* applyEverywhere(value, change);
}
