// Combines a schema's limits on a number into one range, and finds the multiples of a step within it.

import type Big from 'big.js';
import { decimal, isComputable } from '../../json/decimal.js';
import type { Numeric } from '../../json/value.js';
import type { Nodes } from '../rules/nodes.js';

interface Bound {
  at: Big;
  exclusive: boolean;
}

export interface NumberRange {
  low: Bound | undefined;
  high: Bound | undefined;
  /** Every number must be a multiple of this. */
  step: Big | undefined;
}

/** The multiples of a step that lie in a range. An end is undefined where the range has none. */
export interface NumberGrid {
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

export function readRange(nodes: Nodes): NumberRange {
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

export function roundDownToStep(value: Big, step: Big): Big {
  const rest = value.mod(step);
  return value.minus(rest.lt(0) ? rest.plus(step) : rest);
}

/** The multiples of `step` in a range. Undefined if there is none. */
export function createGrid({ low, high }: NumberRange, step: Big): NumberGrid | undefined {
  const lastMultiple = (at: Big, exclusive: boolean): Big => {
    const floor = roundDownToStep(at, step);
    return exclusive && floor.eq(at) ? floor.minus(step) : floor;
  };
  const first = low && lastMultiple(low.at.neg(), low.exclusive).neg();
  const last = high && lastMultiple(high.at, high.exclusive);
  return first && last?.lt(first) ? undefined : { step, first, last };
}

/**
 * The grid of the range's own step. If it has no step, grids of 1, 0.1, 0.01 and so on, down to one that fits in it.
 */
export function candidateGrids(range: NumberRange): NumberGrid[] {
  const width = range.low && range.high?.at.minus(range.low.at);
  const places = new Set([0, 1, 2, 3, 4, 6, 9]);
  if (width?.gt(0) && width.e < 0) places.add(1 - width.e).add(3 - width.e);
  const steps = range.step ? [range.step] : [...places].map((count) => decimal(`1e-${count}`));
  return steps.flatMap((step) => createGrid(range, step) ?? []);
}

/** Rounds a number down to the grid, and keeps it between the grid's ends. */
export function snapToGrid({ step, first, last }: NumberGrid, wanted: Big): Big {
  const value = roundDownToStep(wanted, step);
  return first?.gt(value) ? first : last?.lt(value) ? last : value;
}
