import { type Match, matches } from '../json/access.js';
import type { Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { containersOf, type Field, Refusal, wildcardsIn } from './field.js';
import { meantAt, type Side, sameOrAbsent } from './read.js';
import { formatPlace, keysWithin, matchesOf, storedAt } from './stored.js';

export interface Gathered extends Match {
  /** For a value that many items share: the keys of the first of them. */
  at?: Location;
  /** Set if they do not share one. */
  refusal?: Refusal;
}

/** A field's values, for a place with so many wildcards. If this side has one more, each list gives one value. */
export function gathered(field: Field, side: Side, wildcards: number): Gathered[] {
  const { payload, place } = side;
  if (wildcardsIn(place.path) <= wildcards) return matchesOf(payload, place);
  const say = (keys: Location): string => `${formatPlace(place, keys)} (${show(storedAt(payload, place, keys))})`;
  return matches(payload, containersOf(place.path)[wildcards] ?? []).map(({ keys }): Gathered => {
    const [at, ...others] = keys.length < wildcards ? [] : keysWithin(payload, place, keys);
    if (!at) return { keys, value: undefined };
    const other = others.find((item) => !sameOrAbsent(meantAt(field, side, at), meantAt(field, side, item)));
    const message = other && `${say(at)} and ${say(other)} differ, and the target has one value for all`;
    return {
      keys,
      at,
      value: storedAt(payload, place, at),
      refusal: message ? new Refusal('items', message, field.name) : undefined,
    };
  });
}
