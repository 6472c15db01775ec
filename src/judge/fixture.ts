// A fixture is one payload to check, together with what was done to it.

import type { Field } from '../fields/field.js';
import { walkValues } from '../json/access.js';
import type { Path } from '../json/path.js';
import { formatPath, indexesToWildcards, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { CheckKind } from '../project/project.js';

export interface Fixture {
  kind: CheckKind;
  field: Field | undefined;
  /** For a field with wildcards: which match was changed. Undefined if it may be any. */
  keys?: Location | undefined;
  /** Where a value was removed or set to null. */
  gap?: Location;
  /** For a witness of `impact`: the path that changed. */
  changed?: Path;
  variant: string | null;
  payload: Json;
  /** The payload with no legacy keys, for the build of its own version. */
  plain: Json;
  /** Words for a message, such as ``when `price` is missing``. */
  situation: string;
  /** For a conflict: which two spellings disagree, and how. */
  conflict?: string | undefined;
  addedKeys?: string[];
  /** In this conflict the preferred side is not the scenario's value, so the home build must say how to read it. */
  prefersOtherValue?: boolean;
}

/** Makes a fixture that is about the whole payload, and no single field. */
export function makeWholeFixture(kind: CheckKind, payload: Json, plain: Json, situation: string): Fixture {
  return { kind, field: undefined, variant: null, payload, plain, situation };
}

/** A path in backticks, for a message. */
export const quotePath = (location: Location): string => `\`${formatPath(location)}\``;

/** The names of the keys that `payload` has in places where `base` has none. */
export function listAddedKeys(payload: Json, base: Json): string[] {
  const listLocations = (root: Json): Location[] => [...walkValues(root)].map(([location]) => location);
  const known = new Set(listLocations(base).map((location) => formatPath(indexesToWildcards(location))));
  const isKnown = (location: Location): boolean => known.has(formatPath(indexesToWildcards(location)));
  const added = listLocations(payload).filter((location) => !isKnown(location) && isKnown(location.slice(0, -1)));
  return [...new Set(added.map((location) => location.at(-1)).filter((key) => typeof key === 'string'))];
}
