import { wildcardsIn } from '../fields/field.js';
import { childOf, getAt, matches, without, withValue } from '../json/access.js';
import { equal } from '../json/equal.js';
import type { Key, Location, Path } from '../json/path.js';
import { bind, isWildcard } from '../json/path.js';
import type { Json } from '../json/value.js';
import { isObject, typeOf } from '../json/value.js';
import type { Changed } from './changed.js';
import { isRedated, respelling } from './changes.js';
import { retyped, scaled } from './conversions.js';
import { dateFormatOf, dateLike } from './dates.js';
import type { PayloadPair } from './pairs.js';
import { pairedAt } from './pairs.js';

/** A value as the other version would write it, if that can be told. */
function converted(
  { old, next, factor, gained = [], lost = [] }: Changed,
  value: Json,
  pairs: readonly PayloadPair[],
): Json | undefined {
  const paired = pairedAt(pairs, old, next);
  const told = paired.find(([before]) => equal(before, value))?.[1];
  const isRetyped = told !== undefined && typeOf(told) !== typeOf(value);
  if (told !== undefined && !factor && (isRetyped || (!isObject(told) && !Array.isArray(told)))) return told;
  if (lost.some((member) => equal(member, value)))
    return respelling(value, gained) ?? (gained.length === 1 && lost.length === 1 ? gained[0] : value);
  if (dateFormatOf(value) && isRedated(old, next)) {
    // The pairs may tell whether the day comes first. The last digits of a time may be padded or cut.
    const redated = [undefined, true, false]
      .map((dayFirst) => (date: Json) => dateLike(next.values, date, old.values, dayFirst))
      .find((write) => paired.every(([before, after]) => write(before)?.slice(0, 16) === String(after).slice(0, 16)));
    return redated?.(value) ?? (equal(value, old.examples[0]) ? next.examples[0] : undefined);
  }
  // A guess that a pair proves wrong is not tried on other values.
  if (
    !factor &&
    paired.some(([before, after]) => typeOf(before) !== typeOf(after) && !equal(retyped(before, after), after))
  )
    return undefined;
  const example = next.examples.find((other) => !old.types.includes(typeOf(other))) ?? next.examples[0];
  const written = retyped((factor && value !== null ? scaled(value, factor) : value) ?? null, example);
  // A value that has no counterpart still shows the new type, where it is the sample's own.
  return written ?? (value === null ? null : equal(value, old.examples[0]) ? example : undefined);
}

/** Writes a value at every match of a path that starts with `keys`, making the way there if need be. */
function writeAt(payload: Json, path: Path, keys: Location, value: Json): Json {
  const depth = wildcardsIn(path);
  const existing = matches(payload, path).filter(
    (match) => match.keys.length === depth && keys.slice(0, depth).every((key, i) => key === match.keys[i]),
  );
  const padded = path
    .filter(isWildcard)
    .map(({ every }, i) =>
      typeof keys[i] === (every === 'item' ? 'number' : 'string') ? (keys[i] as Key) : every === 'item' ? 0 : 'key',
    );
  return (existing.length > 0 ? existing.map((match) => match.keys) : [padded]).reduce(
    (result, at) => withValue(result, bind(path, at), value),
    payload,
  );
}

/**
 * A payload with one change made. The values come from `source`, the payload before any other change. Undefined if the
 * other version has no way to write one of them.
 */
export function withChange(
  payload: Json,
  source: Json,
  change: Changed,
  pairs: readonly PayloadPair[],
): Json | undefined {
  const { kind, old, next, moved } = change;
  if (kind === 'optional' || change.reembedded || change.doubtful) return payload;
  if (kind === 'added') {
    const [value = null] = next.examples;
    const lacking = matches(payload, next.path.slice(0, -1)).filter(
      (match) => isObject(match.value) && childOf(match.value, next.key as string) === undefined,
    );
    return lacking.reduce((result, { keys }) => withValue(result, bind(next.path, keys), value), payload);
  }
  const withInner = (start: Json): Json =>
    (change.inner ?? []).reduce((sum, inner) => withChange(sum, start, inner, []) ?? sum, start);
  const changed = moved ? withInner(source) : source;
  let result = kind === 'removed' ? withEvery(payload, old.path, change.left) : payload;
  for (const { keys, value } of kind === 'removed' && !moved ? [] : matches(changed, old.path)) {
    if (value === undefined || keys.length < wildcardsIn(old.path)) continue;
    const written = converted(change, value, pairs);
    if (written === undefined) return undefined;
    if (moved || getAt(result, bind(old.path, keys)) !== undefined) result = writeAt(result, next.path, keys, written);
  }
  return moved ? result : withInner(result);
}

/** A payload with a value, or with none, at every match of a path whose object is there. */
export function withEvery(payload: Json, path: Path, value: Json | undefined): Json {
  if (value === undefined) return without(payload, path);
  const holders = matches(payload, path).filter(
    ({ keys }) =>
      keys.length === wildcardsIn(path) && typeof getAt(payload, bind(path, keys).slice(0, -1)) === 'object',
  );
  return holders.reduce((result, { keys }) => withValue(result, bind(path, keys), value), payload);
}
