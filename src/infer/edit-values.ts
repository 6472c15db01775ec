// The values that a changed path may be given in both halves of a pair. Each must be one that a producer could send,
// or a correct consumer would be failed over a value that it will never see.

import type Big from 'big.js';
import { varyScalar } from '../checks/other-values.js';
import { type Field, type Place, Refusal } from '../fields/field.js';
import { findUnitSize, getUnitKind, isQuantity } from '../fields/units.js';
import { convertValue, readNumber, writeNumber } from '../fields/value.js';
import { distinct } from '../generate/rules/fingerprint.js';
import { decimal, isComputable } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import type { Json } from '../json/value.js';
import { isNumeric } from '../json/value.js';
import type { Literals } from '../runners/literals.js';
import { DRAFT_VERSIONS } from './both.js';
import { listComparedConstants, listNumbersBeside } from './candidates.js';
import { findNode } from './fields.js';
import type { Profile } from './profile.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
/** 2040, which is past what 32 bits can count. */
const LATE_IN_CENTURY = 2_210_000_000;
const LARGEST_EXACT = 9e15;

/** Other times of this century. A local time moves only a little, since its zone is a guess and clocks change. */
function listOtherTimes(time: Big, old: Place, next: Place): Big[] {
  const secondsPerUnit = decimal(findUnitSize(old, undefined) ?? 1);
  const isLocal = old.unit === 'local' || next.unit === 'local';
  const toLate = LATE_IN_CENTURY - Math.round(time.times(secondsPerUnit).toNumber());
  const shifts = isLocal ? [HOUR, -7 * HOUR] : [DAY, -11 * HOUR, 200 * DAY + 59, -400 * DAY, toLate];
  return shifts.map((seconds) => time.plus(decimal(seconds).div(secondsPerUnit)));
}

/** Amounts less than tenfold from a sample. One has a digit more, as 10 has beside 3, since texts sort by their first digit. */
function listNearAmounts(amount: Big, step: Big): Big[] {
  const nextPowerOfTen = decimal(`1e${amount.e + 1}`).times(amount.s);
  const scaled = ['2', '0.5', '9', '0.12', '3.7'].map((factor) => amount.times(factor).div(step).round().times(step));
  const candidates = [amount.plus(step), nextPowerOfTen, ...scaled, amount.minus(step)];
  return candidates.filter((other) => !amount.eq(0) && other.div(amount).gt(0.1) && other.div(amount).lt(10));
}

/** A schema vouches for any value that it allows, so with one the amounts reach from its bounds up to the largest exact number. */
function listAmountsInSchema(node: Profile, amount: Big, toOldUnit: (value: Json) => Big[], next: Profile): Big[] {
  if (node.old.schemas.length === 0 || next.next.schemas.length === 0) return [];
  const ladder = [1e2, 1e4, 1e6, 1e8, 1e10].map((factor) => amount.times(factor));
  const ownEdges = node.old.listSchemaEdges().filter(isNumeric).map(decimal);
  const powersOfTwo = [2 ** 31, 2 ** 32, 2 ** 33];
  const newEdges = [...next.next.listSchemaEdges(), ...powersOfTwo].flatMap(toOldUnit);
  return [...ladder, ...ownEdges, ...newEdges].filter(isComputable);
}

function listConvertedValues(node: Profile, held: Json, old: Place, next: Place, literals: Literals): Json[] {
  const amount = readNumber(held, old);
  if (amount instanceof Refusal) return [];
  const writeAll = (amounts: Big[]): Json[] => amounts.flatMap((other) => writeNumber(other, old) ?? []);
  if (getUnitKind(old.unit) === 'instant') return writeAll(listOtherTimes(amount, old, next));

  const step = decimal(`1e${Math.min(0, amount.e - amount.c.length + 1)}`);
  const currency = old.currency ?? next.currency ?? 'USD';
  const toOldUnit = (value: Json): Big[] => {
    const converted = convertValue(
      { value, place: { ...next, asString: false }, currency },
      { ...old, asString: false },
      () => {},
    );
    return isNumeric(converted) ? [decimal(converted).div(step).round(0, 3).times(step)] : [];
  };
  let root = node;
  while (root.parent) root = root.parent;
  const target = findNode(root, next.path);
  // A threshold under a key that keeps its name could be in either unit, and is taken to be in the old one.
  const newThresholds =
    target === node ? [] : listNumbersBeside(listComparedConstants(target.key, literals)).flatMap(toOldUnit);
  const oldThresholds = listNumbersBeside(listComparedConstants(node.key, literals)).map(decimal);
  const amounts = [
    ...listNearAmounts(amount, step),
    ...oldThresholds,
    ...newThresholds,
    ...listAmountsInSchema(node, amount, toOldUnit, target),
  ];
  const isExactInBoth = (value: Json): boolean =>
    [value, convertValue({ value, place: old, currency }, next)].every(
      (one) => !(Math.abs(Number(one)) > LARGEST_EXACT),
    );
  return writeAll(amounts).filter(isExactInBoth);
}

/** The values to try at a changed path that holds `held`. `field` is the guess that covers it, if there is one. */
export function listEditValues(node: Profile, held: Json, field: Field | undefined, literals: Literals): Json[] {
  const old = field?.at[DRAFT_VERSIONS[0]];
  const next = field?.at[DRAFT_VERSIONS[1]];
  let values: Json[];
  if (old?.values) values = Object.values(old.values);
  else if (old && next && (isQuantity(old) || isQuantity(next)))
    values = listConvertedValues(node, held, old, next, literals);
  // A value that only moved may become anything but a blank, which code often takes for a missing value.
  else values = node.old.schemaMembers ?? varyScalar(held).filter((value) => value !== '' && value !== 0);
  return [...distinct(values)].filter((value) => !equal(value, held));
}
