import type Big from 'big.js';
import { type Arbitrary, integer } from 'fast-check';
import { decimal, numberFromDecimal } from '../../json/decimal.js';
import type { Numeric } from '../../json/value.js';
import { IN_DOUBLES, IN_ROUNDED_DOUBLES } from '../rules/arithmetic.js';
import { fits } from '../rules/fits.js';
import type { Nodes } from '../rules/nodes.js';
import { inSteps, weighted } from './draws.js';
import { floorTo, gridOf, gridsOf, type NumberGrid, type NumberRange, nearestOn, rangeOf } from './range.js';

const SAFE = Number.MAX_SAFE_INTEGER;
/** The most that 15 significant digits can count to. Every decimal that short survives a double. */
const FIFTEEN_DIGITS = 1e15 - 1;

/** The most telling first: amounts that binary floats get wrong, signs, thousands, and the limits of machine words. */
const ODD_NUMBERS = [
  ...[0, 1000, -1, 2 ** 31, 1.005, 19.99, -0.29, 1, SAFE, 0.07, 1.15, 4.35, 21474836.48, 1234567.89, 2 ** 32, 1e6],
  ...[0.01, 0.5, 2.5, -2.5, 0.1, 0.57, 8.2, 1.255, 0.001, 1e-7, 999, 999.99, 1000.1, 1001, 1500, 10, 100, 10_000, 1e9],
  ...[2, 7, 29, 60, 99, 101, 255, 256, 1005, 1999, 3600, 65_535, 65_536, 86_400, 2 ** 24 + 1, 1e12],
  ...[-1000, -19.99, -0.5],
  ...[2 ** 31 - 1, 2 ** 31 + 1, -(2 ** 31), -(2 ** 31) - 1, 2 ** 32 - 1, 2 ** 32 + 1, 21474836.47, 42949672.96],
  ...[SAFE - 1, -SAFE, 9999999999999.99, 0.123456789012345],
];
/** Counts of a step whose products are inexact in binary, whatever power of ten the step is. */
const ODD_COUNTS = [29, 7, 57, 115, 435, 1005, 1999, 1, -1, 2 ** 31 - 1, 2 ** 31, 2 ** 32];

const placesOf = ({ c, e }: Big): number => Math.max(0, c.length - e - 1);
const numberOf = (value: Big): Numeric => (value.eq(0) ? 0 : numberFromDecimal(value));

function* around(range: NumberRange, count: number): Generator<Big> {
  for (const grid of gridsOf(range)) {
    const start = nearestOn(grid, decimal(1));
    for (const direction of [1, -1]) {
      for (let n = 0; n <= count + 12; n++) {
        const value = start.plus(grid.step.times(n * direction));
        if (grid.first?.gt(value) || grid.last?.lt(value)) break;
        yield value;
      }
    }
    const far = [
      start.times(2).round(),
      start.times(10).prec(1),
      ...[2 ** 31, -(2 ** 32), SAFE, 1e19, -1e19].map(decimal),
    ];
    for (const value of far) yield nearestOn(grid, value);
  }
  for (const bound of [range.low, range.high]) if (bound) yield bound.at;
}

/** Numbers worth trying for the nodes, the plainest first, and last those that validators may disagree about. */
export function* numberCandidates(nodes: Nodes, count: number): Generator<Numeric> {
  const doubtful: Numeric[] = [];
  for (const candidate of around(rangeOf(nodes), count)) {
    const value = numberOf(candidate);
    const agreed = nodes.every((node) => fits(value, node, IN_DOUBLES) && fits(value, node, IN_ROUNDED_DOUBLES));
    if (agreed && typeof value === 'number') yield value;
    else doubtful.push(value);
  }
  yield* doubtful.filter((value) => nodes.every((node) => fits(value, node, IN_ROUNDED_DOUBLES)));
  yield* doubtful;
}

/** The edges of numbers, the most telling first. Not all of them satisfy the nodes. */
export function numberEdges(nodes: Nodes): Numeric[] {
  const range = rangeOf(nodes);
  const { low, high } = range;
  const grid = range.step ? gridOf(range, range.step) : (gridOf(range, decimal(0.01)) ?? [...gridsOf(range)][0]);
  if (!grid) return low ? [numberOf(low.at)] : [];
  const { step, first, last } = grid;
  const isPlain = (value: Big): boolean => value.abs().lte(SAFE) && (placesOf(value) === 0 || value.c.length <= 15);
  const origin = first?.gt(0) ? first.round(0, 3) : last?.lt(0) ? last.round(0, 3).minus(1) : decimal(0);
  const counted = ODD_COUNTS.map((count) => floorTo(origin, step).plus(step.times(count))).filter(isPlain);
  const ends = [high && !high.open && !range.step ? high.at : last, low && !low.open && !range.step ? low.at : first];
  const inside = [last?.minus(step), first?.plus(step), last, first].filter((value) => value && value.e < 20);
  const odd = ODD_NUMBERS.map(decimal);
  const int64 = nodes.some((node) => node.format === 'int64');
  const wide = [
    ...(high?.at.gt(SAFE) || int64 ? ['9007199254740993', '9007199254740992'] : []),
    ...(low?.at.lt(-SAFE) || int64 ? ['-9007199254740993'] : []),
    ...(int64 ? ['9223372036854775807', '-9223372036854775808'] : []),
  ].map(decimal);
  // A whole bound is often the one number near it that needs no rounding.
  const fractions = [last?.minus(step.times(71)), ...odd.map((value) => floorTo(value, step))];
  const examples = nodes.flatMap((node) => node.examples ?? []).filter((example) => typeof example === 'number');
  return [
    ...[counted[0], ...ends, ...odd.slice(0, 4), wide[0], ...odd.slice(4, 16)],
    ...inside.filter((value) => value && (placesOf(value) === 0 || isPlain(value))),
    ...[...counted, ...odd, ...wide, ...fractions.filter((value) => value && isPlain(value)), ...examples.map(decimal)],
  ].flatMap((value) => (value ? [numberOf(value)] : []));
}

/** Digits in a count of steps. Everyday sizes are the likeliest. */
const DIGITS = [1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 14, 16];

function gridArbitrary({ step, first, last }: NumberGrid): Arbitrary<number> | undefined {
  const places = placesOf(step);
  const [scale, unit] = [Number(`1e${places}`), step.times(`1e${places}`).toNumber()];
  const limit = Math.floor((places === 0 ? SAFE : FIFTEEN_DIGITS) / unit);
  const least = Math.max(-limit, first?.div(step).toNumber() ?? -limit);
  const most = Math.min(limit, last?.div(step).toNumber() ?? limit);
  if (least > most || places > 22) return undefined;
  const origin = Math.min(most, Math.max(least, 0));
  const sizes = DIGITS.flatMap((digits): [number, Arbitrary<number>][] => [
    [origin < most || least === most ? 3 : 0, integer({ min: origin, max: Math.min(most, origin + 10 ** digits - 1) })],
    [origin > least ? 1 : 0, integer({ min: Math.max(least, origin - 10 ** digits + 1), max: origin })],
  ]);
  const counts = weighted(sizes);
  return counts && inSteps((draw) => (draw(counts) * unit) / scale + 0);
}

/** Numbers that satisfy the nodes' own keywords, spread over magnitudes. Undefined if no everyday number does. */
export function numberArbitrary(nodes: Nodes): Arbitrary<number> | undefined {
  const grids = [...gridsOf(rangeOf(nodes))];
  return weighted(grids.map((grid) => [grid.step.eq(0.01) ? 5 : grid.step.eq(1) ? 3 : 1, gridArbitrary(grid)]));
}
