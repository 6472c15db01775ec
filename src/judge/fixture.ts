import type { Field } from '../fields/field.js';
import { descendants } from '../json/access.js';
import type { Path } from '../json/path.js';
import { formatPath, generalise, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { CheckKind } from '../project/project.js';

/** One payload to put to a cell, with what was done to it. */
export interface Fixture {
  kind: CheckKind;
  field: Field | undefined;
  /** The match of the field that was changed. Undefined if it may be any. */
  keys?: Location | undefined;
  /** For a field that was taken out or set to null: where. */
  gap?: Location;
  /** For a witness of `impact`: the path that changed. */
  changed?: Path;
  variant: string | null;
  payload: Json;
  /** The payload for the version's own build: with no old spellings. */
  plain: Json;
  /** For a sentence: ``when `price` is missing``. */
  situation: string;
  /** For a conflict: which two spellings disagree, and how. */
  conflict?: string | undefined;
  addedKeys?: string[];
  /** A conflict in which the preferred side is not the scenario's, so that home must say what it reads as. */
  departs?: boolean;
}

/** A fixture that changes no single field. */
export function wholeFixture(kind: CheckKind, payload: Json, plain: Json, situation: string): Fixture {
  return { kind, field: undefined, variant: null, payload, plain, situation };
}

export const code = (location: Location): string => `\`${formatPath(location)}\``;

/** The names of the keys that `payload` has in places where `base` has none. */
export function keysAdded(payload: Json, base: Json): string[] {
  const places = (root: Json): Location[] => [...descendants(root)].map(([location]) => location);
  const known = new Set(places(base).map((location) => formatPath(generalise(location))));
  const isKnown = (location: Location): boolean => known.has(formatPath(generalise(location)));
  const added = places(payload).filter((location) => !isKnown(location) && isKnown(location.slice(0, -1)));
  return [...new Set(added.map((location) => location.at(-1)).filter((key) => typeof key === 'string'))];
}
