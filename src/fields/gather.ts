// Collects a field's values for conversion, where one version may have a value in each item and the other one for all.

import { findMatches, type Match } from '../json/access.js';
import type { Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { countWildcards, type Field, listContainerPaths, Refusal } from './field.js';
import { readEffectiveValue, type Side, sameOrAbsent } from './read.js';
import { expandKeys, findStoredValues, formatPlace, readStored } from './stored.js';

export interface GatheredValue extends Match {
  /** For a value that all items of a list share: the keys of the first item. */
  at?: Location;
  /** Set if the items have different values. */
  refusal?: Refusal;
}

/**
 * A field's values, for a target path with `wildcards` wildcards. If the source has one more, each list gives one
 * value.
 */
export function gatherValues(field: Field, side: Side, wildcards: number): GatheredValue[] {
  return countWildcards(side.place.path) <= wildcards
    ? findStoredValues(side.payload, side.place)
    : gatherOnePerList(field, side, wildcards);
}

function gatherOnePerList(field: Field, side: Side, wildcards: number): GatheredValue[] {
  const { payload, place } = side;
  const describe = (keys: Location): string =>
    `${formatPlace(place, keys)} (${show(readStored(payload, place, keys))})`;
  return findMatches(payload, listContainerPaths(place.path)[wildcards] ?? []).map(({ keys }): GatheredValue => {
    const [at, ...others] = keys.length < wildcards ? [] : expandKeys(payload, place, keys);
    if (!at) return { keys, value: undefined };
    const differing = others.find(
      (item) => !sameOrAbsent(readEffectiveValue(field, side, at), readEffectiveValue(field, side, item)),
    );
    const message =
      differing && `${describe(at)} and ${describe(differing)} differ, and the target has one value for all`;
    return {
      keys,
      at,
      value: readStored(payload, place, at),
      refusal: message ? new Refusal('items', message, field.name) : undefined,
    };
  });
}
