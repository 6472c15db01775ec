import type Big from 'big.js';
import { decimal, isComputable } from '../../json/decimal.js';
import type { Numeric } from '../../json/value.js';
import type { Nodes } from '../rules/nodes.js';

interface Bound {
  at: Big;
  open: boolean;
}

/** What some nodes ask of a number. */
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

function commonMultiple(a: Big, b: Big): Big {
  let [divisor, rest] = [a, b];
  while (!rest.eq(0)) [divisor, rest] = [rest, divisor.mod(rest)];
  return a.times(b).div(divisor);
}

export function rangeOf(nodes: Nodes): NumberRange {
  const range: NumberRange = { low: undefined, high: undefined, step: undefined };
  const tighten = (end: 'low' | 'high', limit: Numeric | undefined, open: boolean): void => {
    if (limit === undefined || !isComputable(decimal(limit))) return;
    const order = range[end] ? decimal(limit).cmp(range[end].at) * (end === 'low' ? 1 : -1) : 1;
    if (order > 0 || (order === 0 && open)) range[end] = { at: decimal(limit), open };
  };
  const stepBy = (step: Big): void => {
    if (isComputable(step)) range.step = range.step ? commonMultiple(range.step, step) : step;
  };
  for (const node of nodes) {
    tighten('low', node.minimum, false);
    tighten('low', node.exclusiveMinimum, true);
    tighten('high', node.maximum, false);
    tighten('high', node.exclusiveMaximum, true);
    if (node.multipleOf !== undefined) stepBy(decimal(node.multipleOf));
    if (node.format?.startsWith('int') || (node.type && !node.type.includes('number'))) stepBy(decimal(1));
    if (node.format === 'int32') {
      tighten('low', -(2 ** 31), false);
      tighten('high', 2 ** 31 - 1, false);
    }
  }
  return range;
}

export function floorTo(value: Big, step: Big): Big {
  const rest = value.mod(step);
  return value.minus(rest.lt(0) ? rest.plus(step) : rest);
}

/** Undefined if no multiple of the step is in range. */
export function gridOf({ low, high }: NumberRange, step: Big): NumberGrid | undefined {
  const below = (at: Big, open: boolean): Big => {
    const floor = floorTo(at, step);
    return open && floor.eq(at) ? floor.minus(step) : floor;
  };
  const [first, last] = [low && below(low.at.neg(), low.open).neg(), high && below(high.at, high.open)];
  return first && last?.lt(first) ? undefined : { step, first, last };
}

/** The range's own grid, or else those of whole numbers and of more and more decimal places. */
export function* gridsOf(range: NumberRange): Generator<NumberGrid> {
  const width = range.low && range.high?.at.minus(range.low.at);
  const places = new Set([0, 1, 2, 3, 4, 6, 9, ...(width?.gt(0) && width.e < 0 ? [1 - width.e, 3 - width.e] : [])]);
  for (const step of range.step ? [range.step] : [...places].map((count) => decimal(`1e-${count}`))) {
    const grid = gridOf(range, step);
    if (grid) yield grid;
  }
}

export function nearestOn({ step, first, last }: NumberGrid, wanted: Big): Big {
  const value = floorTo(wanted, step);
  return first?.gt(value) ? first : last?.lt(value) ? last : value;
}
