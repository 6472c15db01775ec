// The values that `impact` tries at a path: to see whether the code reads it, and to edit both payloads of a pair.
// `current` is the value that the path has now.

import type { default as Big } from 'big.js';
import { withValue } from '../base/json/access.js';
import { distinct, equal } from '../base/json/compare.js';
import { decimal, isComputable } from '../base/json/decimal.js';
import { isNumeric, type Json, jsonType } from '../base/json/value.js';
import { findLastPlace, varyScalar } from '../engine/checks/mutations.js';
import { makeUpMember } from '../engine/judge/judge.js';
import { type Field, type Place, Refusal } from '../project/fields/field.js';
import { findUnitSize, getUnitKind, isQuantity } from '../project/fields/units.js';
import { convertValue, readNumber, writeNumber } from '../project/fields/value.js';
import type { Literals } from '../runners/literals.js';
import { DRAFT_VERSIONS } from './columns.js';
import { splitIntoWords } from './names.js';
import { isContainer, type Profile, type ProfileSide } from './profile.js';

const MAX_GUESSED_KEYS = 200;

/** What the code seems to expect under a key that every sample leaves null or empty: an object with the keys that it names. */
function guessObject(key: string, { chains }: Literals): Json {
  const anywhere = chains.flatMap((chain) => chain.slice(1)).slice(0, MAX_GUESSED_KEYS);
  const afterKey = chains.filter((chain) => chain.slice(0, -1).includes(key));
  const paths = [...anywhere.map((name) => [name]), ...afterKey.map((chain) => chain.slice(chain.indexOf(key) + 1))];
  let object: Json = {};
  for (const path of paths.sort((a, b) => a.length - b.length)) object = withValue(object, path, 7);
  return object;
}

/** Values for a path at which this payload has nothing: it is absent, null or empty. */
function listValuesForBlank(node: Profile, side: ProfileSide, current: Json | undefined, literals: Literals): Json[] {
  const examples = node.listExamples(side).filter((example) => !equal(example, current));
  if (examples.length > 0) return [...examples, ...varyScalar(examples[0] as Json)];
  const key = node.key ?? '';
  const objects = literals.words.has(key) ? [guessObject(key, literals)] : [];
  if (Array.isArray(current)) return [objects, ['other'], [{}]];
  return [...objects, ...objects.map((object) => [object]), 'other', 1, true];
}

/** A date goes far into the past and the future, in its own format. Any other text becomes one that no code knows. */
function listDistantTexts(text: string): Json[] {
  const year = /(?<![\d.])(19|20)\d\d(?!\d)/;
  if (text.length <= 40 && year.test(text)) return ['1980', '2096'].map((other) => text.replace(year, other));
  // With each word after the first changed, a URL is still a URL, but of another host.
  return [
    text.replace(/(?<=\W\w{0,30})[a-z](?![a-z])/gi, (letter) => (letter === 'q' ? 'z' : 'q')),
    makeUpMember(text),
  ];
}

/**
 * Values that show whether code reads a path, however unlikely they are in a real payload. A near one comes first, as
 * it keeps a format. Distant ones follow, to cross any threshold.
 */
export function listProbeValues(
  node: Profile,
  side: ProfileSide,
  current: Json | undefined,
  literals: Literals,
): Json[] {
  let values: Json[];
  if (current === undefined || current === null || isContainer(current))
    values = listValuesForBlank(node, side, current, literals);
  else if (node[side].schemaMembers) values = node.listExamples(side);
  else {
    const [near = current, ...others] = varyScalar(current);
    const sampled = node.listExamples(side).filter((example) => jsonType(example) === jsonType(current));
    const distantTexts = typeof current === 'string' ? listDistantTexts(current) : [];
    values = isNumeric(current)
      ? [near, 1000 * (Math.abs(Number(current)) + 1), 0, ...sampled, ...others.reverse()]
      : [near, ...distantTexts, ...others.slice(0, 2), ...sampled, ...others];
  }
  return [...distinct(values)].filter((value) => !equal(value, current));
}

/** A constant of the source as this path would hold it. Undefined if the path holds another type. */
export function fitConstant(current: Json | undefined, constant: string | number): Json | undefined {
  if (Array.isArray(current)) return [constant];
  return current === undefined || current === null || jsonType(current) === jsonType(constant) ? constant : undefined;
}

/** The constants that the source compares with this key, or with a name that has all of its words. */
export function listComparedConstants(key: string | undefined, { comparisons }: Literals): (string | number)[] {
  const words = splitIntoWords(key ?? '');
  const isAboutKey = (name: string): boolean => {
    const nameWords = splitIntoWords(name);
    return words.length > 0 && words.every((word) => nameWords.includes(word));
  };
  return [...new Set(comparisons.filter(([name]) => isAboutKey(name)).map(([, constant]) => constant))];
}

/** Numbers on both sides of each threshold, and the threshold itself. */
export function listNumbersBeside(constants: readonly (string | number)[]): number[] {
  return constants.flatMap((constant) => (typeof constant === 'number' ? [constant, constant + 1, constant - 1] : []));
}

const HOUR = 3600;
const DAY = 24 * HOUR;
/** 2040, which is past what 32 bits can count. */
const LATE_IN_CENTURY = 2_210_000_000;
const MAX_EXACT_NUMBER = 9e15;

/** Other times of this century. A local time moves only a little, since its zone is a guess and clocks change. */
function listOtherTimes(time: Big, old: Place, next: Place): Big[] {
  const secondsPerUnit = decimal(findUnitSize(old, undefined) ?? 1);
  const isLocal = old.unit === 'local' || next.unit === 'local';
  const toLate = LATE_IN_CENTURY - Math.round(time.times(secondsPerUnit).toNumber());
  const shifts = isLocal ? [HOUR, -7 * HOUR] : [DAY, -11 * HOUR, 200 * DAY + 59, -400 * DAY, toLate];
  return shifts.map((seconds) => time.plus(decimal(seconds).div(secondsPerUnit)));
}

/** Amounts within a factor of ten of a sample. One is the next power of ten, since as text "10" sorts before "3". */
function listNearAmounts(amount: Big, step: Big): Big[] {
  const nextPowerOfTen = decimal(`1e${amount.e + 1}`).times(amount.s);
  const scaled = ['2', '0.5', '9', '0.12', '3.7'].map((factor) => amount.times(factor).div(step).round().times(step));
  const candidates = [amount.plus(step), nextPowerOfTen, ...scaled, amount.minus(step)];
  return candidates.filter((other) => !amount.eq(0) && other.div(amount).gt(0.1) && other.div(amount).lt(10));
}

/** If both versions have a schema, any value that they allow is realistic: their bounds, and large amounts too. */
function listAmountsInSchema(node: Profile, amount: Big, toOldUnit: (value: Json) => Big[], next: Profile): Big[] {
  if (node.old.schemas.length === 0 || next.next.schemas.length === 0) return [];
  const multiples = [1e2, 1e4, 1e6, 1e8, 1e10].map((factor) => amount.times(factor));
  const ownEdges = node.old.listSchemaEdges().filter(isNumeric).map(decimal);
  const powersOfTwo = [2 ** 31, 2 ** 32, 2 ** 33];
  const newEdges = [...next.next.listSchemaEdges(), ...powersOfTwo].flatMap(toOldUnit);
  return [...multiples, ...ownEdges, ...newEdges].filter(isComputable);
}

function listConvertedValues(node: Profile, current: Json, old: Place, next: Place, literals: Literals): Json[] {
  const amount = readNumber(current, old);
  if (amount instanceof Refusal) return [];
  const writeAll = (amounts: Big[]): Json[] => amounts.flatMap((other) => writeNumber(other, old) ?? []);
  if (getUnitKind(old.unit) === 'instant') return writeAll(listOtherTimes(amount, old, next));

  const step = findLastPlace(amount);
  const currency = old.currency ?? next.currency ?? 'USD';
  const toOldUnit = (value: Json): Big[] => {
    const converted = convertValue(
      { value, place: { ...next, asString: false }, currency },
      { ...old, asString: false },
      () => {},
    );
    return isNumeric(converted) ? [decimal(converted).div(step).round(0, 3).times(step)] : [];
  };
  const target = node.root.findNode(next.path);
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
      (one) => !(Math.abs(Number(one)) > MAX_EXACT_NUMBER),
    );
  return writeAll(amounts).filter(isExactInBoth);
}

/**
 * The values to try at a changed path that holds `current`. `field` is the guess that covers it, if there is one. Both
 * halves of a pair get each value, so it must be one that a producer could send. Otherwise a correct consumer would
 * fail on a value that it will never see.
 */
export function listEditValues(node: Profile, current: Json, field: Field | undefined, literals: Literals): Json[] {
  const old = field?.at[DRAFT_VERSIONS[0]];
  const next = field?.at[DRAFT_VERSIONS[1]];
  let values: Json[];
  if (old?.values) values = Object.values(old.values);
  else if (old && next && (isQuantity(old) || isQuantity(next)))
    values = listConvertedValues(node, current, old, next, literals);
  // A value that only moved may become anything but a blank, which code often takes for a missing value.
  else values = node.old.schemaMembers ?? varyScalar(current).filter((value) => value !== '' && value !== 0);
  return [...distinct(values)].filter((value) => !equal(value, current));
}
