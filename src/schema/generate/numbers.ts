// Generates numbers within a schema's range and step: simple ones for the solver, edge cases, and random ones.

import type { default as Big } from 'big.js';
import { type Arbitrary, integer } from 'fast-check';
import { decimal, decimalPlaces, isComputable, numberFromDecimal } from '../../base/json/decimal.js';
import type { Numeric } from '../../base/json/value.js';
import { fromDraws, weighted } from './draws.js';
import { DOUBLE_ARITHMETIC, fits, ROUNDED_DOUBLE_ARITHMETIC } from './fits.js';
import type { Nodes } from './nodes.js';

interface Bound {
  at: Big;
  exclusive: boolean;
}

interface NumberRange {
  low: Bound | undefined;
  high: Bound | undefined;
  /** Every number must be a multiple of this. */
  step: Big | undefined;
}

/** The multiples of a step that lie in a range. An end is undefined where the range has none. */
interface NumberGrid {
  step: Big;
  first: Big | undefined;
  last: Big | undefined;
}

function greatestCommonDivisor(a: Big, b: Big): Big {
  return b.eq(0) ? a : greatestCommonDivisor(b, a.mod(b));
}

function leastCommonMultiple(a: Big, b: Big): Big {
  return a.times(b).div(greatestCommonDivisor(a, b));
}

function readRange(nodes: Nodes): NumberRange {
  const range: NumberRange = { low: undefined, high: undefined, step: undefined };
  const tighten = (end: 'low' | 'high', limit: Numeric | undefined, exclusive: boolean): void => {
    if (limit === undefined || !isComputable(decimal(limit))) return;
    const order = range[end] ? decimal(limit).cmp(range[end].at) * (end === 'low' ? 1 : -1) : 1;
    if (order > 0 || (order === 0 && exclusive)) range[end] = { at: decimal(limit), exclusive };
  };
  const requireMultiple = (step: Big): void => {
    if (isComputable(step)) range.step = range.step ? leastCommonMultiple(range.step, step) : step;
  };
  for (const node of nodes) {
    tighten('low', node.minimum, false);
    tighten('low', node.exclusiveMinimum, true);
    tighten('high', node.maximum, false);
    tighten('high', node.exclusiveMaximum, true);
    if (node.multipleOf !== undefined) requireMultiple(decimal(node.multipleOf));
    if (node.format?.startsWith('int') || (node.type && !node.type.includes('number'))) requireMultiple(decimal(1));
    if (node.format === 'int32') {
      tighten('low', -(2 ** 31), false);
      tighten('high', 2 ** 31 - 1, false);
    }
  }
  return range;
}

function roundDownToStep(value: Big, step: Big): Big {
  const rest = value.mod(step);
  return value.minus(rest.lt(0) ? rest.plus(step) : rest);
}

/** The multiples of `step` in a range. Undefined if there is none. */
function createGrid({ low, high }: NumberRange, step: Big): NumberGrid | undefined {
  const lastMultiple = (at: Big, exclusive: boolean): Big => {
    const floor = roundDownToStep(at, step);
    return exclusive && floor.eq(at) ? floor.minus(step) : floor;
  };
  const first = low && lastMultiple(low.at.neg(), low.exclusive).neg();
  const last = high && lastMultiple(high.at, high.exclusive);
  return first && last?.lt(first) ? undefined : { step, first, last };
}

/** The grid of the range's own step. With no step, grids of 1, 0.1, 0.01 and so on, down to one that fits. */
function candidateGrids(range: NumberRange): NumberGrid[] {
  const width = range.low && range.high?.at.minus(range.low.at);
  const places = new Set([0, 1, 2, 3, 4, 6, 9]);
  if (width?.gt(0) && width.e < 0) places.add(1 - width.e).add(3 - width.e);
  const steps = range.step ? [range.step] : [...places].map((count) => decimal(`1e-${count}`));
  return steps.flatMap((step) => createGrid(range, step) ?? []);
}

/** Rounds a number down to the grid, and keeps it between the grid's ends. */
function snapToGrid({ step, first, last }: NumberGrid, wanted: Big): Big {
  const value = roundDownToStep(wanted, step);
  return first?.gt(value) ? first : last?.lt(value) ? last : value;
}

const MAX_SAFE = Number.MAX_SAFE_INTEGER;
/** The largest number with 15 digits. A double keeps every decimal that has no more digits than that. */
const FIFTEEN_DIGITS = 1e15 - 1;

/** Numbers that often expose bugs, likeliest first: amounts that doubles round, signs, thousands and limits. */
const TRICKY_NUMBERS = [
  ...[0, 1000, -1, 2 ** 31, 1.005, 19.99, -0.29, 1, MAX_SAFE, 0.07, 1.15, 4.35, 21474836.48, 1234567.89, 2 ** 32, 1e6],
  ...[0.01, 0.5, 2.5, -2.5, 0.1, 0.57, 8.2, 1.255, 0.001, 1e-7, 999, 999.99, 1000.1, 1001, 1500, 10, 100, 10_000, 1e9],
  ...[2, 7, 29, 60, 99, 101, 255, 256, 1005, 1999, 3600, 65_535, 65_536, 86_400, 2 ** 24 + 1, 1e12],
  ...[-1000, -19.99, -0.5],
  ...[2 ** 31 - 1, 2 ** 31 + 1, -(2 ** 31), -(2 ** 31) - 1, 2 ** 32 - 1, 2 ** 32 + 1, 21474836.47, 42949672.96],
  ...[MAX_SAFE - 1, -MAX_SAFE, 9999999999999.99, 0.123456789012345],
];
/** Multiplied by a step such as 0.01, these give amounts that doubles get wrong: 0.29 * 100 is not 29. */
const TRICKY_STEP_COUNTS = [29, 7, 57, 115, 435, 1005, 1999, 1, -1, 2 ** 31 - 1, 2 ** 31, 2 ** 32];

/** Numbers in the range: first those near 1, then a few that are far from it, then the bounds. */
function* simpleNumbers(range: NumberRange, count: number): Generator<Big> {
  for (const grid of candidateGrids(range)) {
    const start = snapToGrid(grid, decimal(1));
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
      ...[2 ** 31, -(2 ** 32), MAX_SAFE, 1e19, -1e19].map(decimal),
    ];
    for (const value of far) yield snapToGrid(grid, value);
  }
  for (const bound of [range.low, range.high]) if (bound) yield bound.at;
}

/** Numbers for the solver to try, the simplest first. Those on which validators disagree come last. */
export function* numberCandidates(nodes: Nodes, count: number): Generator<Numeric> {
  const disputed: Numeric[] = [];
  for (const candidate of simpleNumbers(readRange(nodes), count)) {
    const value = numberFromDecimal(candidate);
    const validatorsAgree = nodes.every(
      (node) => fits(value, node, DOUBLE_ARITHMETIC) && fits(value, node, ROUNDED_DOUBLE_ARITHMETIC),
    );
    if (validatorsAgree && typeof value === 'number') yield value;
    else disputed.push(value);
  }
  yield* disputed.filter((value) => nodes.every((node) => fits(value, node, ROUNDED_DOUBLE_ARITHMETIC)));
  yield* disputed;
}

/** Edge cases for a number, those most likely to expose a bug first. The caller drops those that fail the schema. */
export function numberEdges(nodes: Nodes): Numeric[] {
  const range = readRange(nodes);
  const { low, high } = range;
  const grid = range.step
    ? createGrid(range, range.step)
    : (createGrid(range, decimal(0.01)) ?? candidateGrids(range)[0]);
  if (!grid) return low ? [numberFromDecimal(low.at)] : [];
  const { step, first, last } = grid;
  const fitsDouble = (value: Big): boolean =>
    value.abs().lte(MAX_SAFE) && (decimalPlaces(value) === 0 || value.c.length <= 15);
  // Multiples are counted from zero, or from a whole number at the end of the range that is nearest to zero.
  const origin = first?.gt(0) ? first.round(0, 3) : last?.lt(0) ? last.round(0, 3).minus(1) : decimal(0);
  const multiples = TRICKY_STEP_COUNTS.map((count) => roundDownToStep(origin, step).plus(step.times(count))).filter(
    fitsDouble,
  );
  const highest = high && !high.exclusive && !range.step ? high.at : last;
  const lowest = low && !low.exclusive && !range.step ? low.at : first;
  const nearEnds = [last?.minus(step), first?.plus(step), last, first].filter((value) => value && value.e < 20);
  const tricky = TRICKY_NUMBERS.map(decimal);
  const isInt64 = nodes.some((node) => node.format === 'int64');
  const beyondDoubles = [
    ...(high?.at.gt(MAX_SAFE) || isInt64 ? ['9007199254740993', '9007199254740992'] : []),
    ...(low?.at.lt(-MAX_SAFE) || isInt64 ? ['-9007199254740993'] : []),
    ...(isInt64 ? ['9223372036854775807', '-9223372036854775808'] : []),
  ].map(decimal);
  // A maximum such as 1000 needs no rounding and hides rounding bugs, so 999.29 is tried too.
  const onGrid = [last?.minus(step.times(71)), ...tricky.map((value) => roundDownToStep(value, step))];
  const examples = nodes.flatMap((node) => node.examples ?? []).filter((example) => typeof example === 'number');
  return [
    ...[multiples[0], highest, lowest, ...tricky.slice(0, 4), beyondDoubles[0], ...tricky.slice(4, 16)],
    ...nearEnds.filter((value) => value && (decimalPlaces(value) === 0 || fitsDouble(value))),
    ...[...multiples, ...tricky, ...beyondDoubles],
    ...onGrid.filter((value) => value && fitsDouble(value)),
    ...examples.map(decimal),
  ].flatMap((value) => (value ? [numberFromDecimal(value)] : []));
}

/** How many digits a random count of steps may have. Small lengths are repeated, to make them likelier. */
const DIGIT_COUNTS = [1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 14, 16];

function gridArbitrary({ step, first, last }: NumberGrid): Arbitrary<number> | undefined {
  const places = decimalPlaces(step);
  const scale = Number(`1e${places}`);
  const unit = step.times(`1e${places}`).toNumber();
  const limit = Math.floor((places === 0 ? MAX_SAFE : FIFTEEN_DIGITS) / unit);
  const min = Math.max(-limit, first?.div(step).toNumber() ?? -limit);
  const max = Math.min(limit, last?.div(step).toNumber() ?? limit);
  if (min > max || places > 22) return undefined;
  const origin = Math.min(max, Math.max(min, 0));
  const sizes = DIGIT_COUNTS.flatMap((digits): [number, Arbitrary<number>][] => [
    [origin < max || min === max ? 3 : 0, integer({ min: origin, max: Math.min(max, origin + 10 ** digits - 1) })],
    [origin > min ? 1 : 0, integer({ min: Math.max(min, origin - 10 ** digits + 1), max: origin })],
  ]);
  const counts = weighted(sizes);
  // Adding zero turns -0 into 0.
  return counts && fromDraws((draw) => (draw(counts) * unit) / scale + 0);
}

/** Random numbers of all magnitudes within the nodes' range. Undefined if a double can hold none of them exactly. */
export function numberArbitrary(nodes: Nodes): Arbitrary<number> | undefined {
  const grids = candidateGrids(readRange(nodes));
  return weighted(grids.map((grid) => [grid.step.eq(0.01) ? 5 : grid.step.eq(1) ? 3 : 1, gridArbitrary(grid)]));
}
