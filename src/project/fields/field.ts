// The types that describe a migration. A field is one piece of data, such as a price. Each version keeps it at a place:
// a path, with options such as a unit. Where a path has wildcards, `keys` are what they matched: `[2]` picks
// `items[2].price` out of `items[*].price`.

import { isWildcard, type Path } from '../../base/json/path.js';
import { getOwn, type Json, type Numeric } from '../../base/json/value.js';
import type { SchemaBundle } from '../../schema/schema.js';

/** How a local time is written. */
export interface ClockLayout {
  /** Between the parts of the date. */
  dateSeparator: string;
  /** Between the date and the time. */
  timeSeparator: string;
  /** How many characters follow the minutes: 3 for `:00`, 7 for `:00.000`. */
  tail: number;
}

/** The user's export that has `decode` and `encode`. */
export interface CodecEntry {
  /** As the matrix file writes it. */
  name: string;
  /** An absolute path. */
  file: string;
  member: string[];
}

/** Where one version keeps a field, and how it writes it. */
export interface Place {
  /** If the place has `paths`, this is the first of them. */
  path: Path;
  /** For a value that is split over several keys: the path of each part, by the name that the codec gives it. */
  paths?: Record<string, Path>;
  codec?: CodecEntry;
  absentAs?: Json[];
  /** For money this is always `major` or `minor`: `unit: USD` is stored as `major` with a `currency`. */
  unit?: string;
  currency?: string;
  currencyPath?: Path;
  /** The decimal places of minor units, by upper-case currency code. */
  exponents?: Record<string, number>;
  scale?: Numeric;
  offset?: Numeric;
  zone?: string;
  asString?: boolean;
  /** For an enum: how this version writes each member. A list gives several accepted spellings. */
  values?: Record<string, Json>;
  /** For a list that is a map in another version: the key that identifies each item, such as `id`. */
  keyedBy?: string;
  /** From the version's samples or schema: the `keyedBy` key holds a number. */
  keyIsNumber?: boolean;
  /** From the version's samples or schema: the entries of this map hold their own key too. */
  repeatsKey?: boolean;
  /** From the version's samples: how they write a local time, the shortest layout first. */
  layouts?: ClockLayout[];
  /** From the version's schema: the key must be present, even if it is null. */
  required?: boolean;
  /** From the version's schema, or its `layouts`: every value is a multiple of this. */
  step?: Numeric;
  /** From the version's schema: decimal text is padded with zeros until it matches. */
  pattern?: string;
}

/** A field's value as a payload has it, with the place and the currency that are needed to interpret it. */
export interface PlacedValue {
  value: Json;
  place: Place;
  /** For money: the code as the payload or the matrix file writes it. */
  currency?: string | undefined;
}

export interface Field {
  name: string;
  /** By version name. */
  at: Record<string, Place>;
  conflict?: 'reject' | 'prefer-old' | 'prefer-new';
  /** The value to assume when the field is absent, and the place in whose form it is written. */
  default?: { value: Json; place: Place };
  optional: boolean;
  removeIn?: string;
}

/** A string in a payload that holds JSON. Fourcell works on the parsed JSON, and gives users' code the string. */
export interface Embedded {
  path: Path;
  as: 'json' | 'base64' | 'lines';
  /** The strings that the scenarios have at this path. If its JSON is unchanged, a string is sent as it was written. */
  samples?: string[];
}

export interface Version {
  name: string;
  schema?: SchemaBundle;
  embedded?: Embedded[] | undefined;
}

/** The part of a project that conversion needs. */
export interface Migration {
  /** Oldest first. */
  versions: Version[];
  fields: Field[];
}

export type RefusalCode =
  | 'missing'
  | 'type'
  | 'unit'
  | 'currency'
  | 'enum'
  | 'inexact'
  | 'conflict'
  | 'schema'
  | 'placeholder'
  | 'clock'
  | 'key'
  | 'items'
  | 'codec'
  | 'round-trip'
  | 'embedded';

/** Why the built-in conversion will not convert something. */
export class Refusal {
  readonly code: RefusalCode;
  readonly message: string;
  /** Null if the target's schema refuses a part of the payload that belongs to no field. */
  readonly field: string | null;

  constructor(code: RefusalCode, message: string, field: string | null = null) {
    this.code = code;
    this.message = message;
    this.field = field;
  }
}

export function getPlace(field: Field, version: string): Place | undefined {
  return getOwn(field.at, version);
}

export function getVersionSchema({ versions }: Migration, version: string): SchemaBundle | undefined {
  return versions.find(({ name }) => name === version)?.schema;
}

export function indexOfVersion({ versions }: Migration, version: string): number {
  return versions.findIndex(({ name }) => name === version);
}

export function previousVersion(migration: Migration, version: string): string | undefined {
  return migration.versions[indexOfVersion(migration, version) - 1]?.name;
}

/** Every path that a version's fields and their currencies occupy. */
export function listVersionPaths({ fields }: Migration, version: string): Path[] {
  return fields.flatMap((field) => listPlacePaths(getPlace(field, version)));
}

export function listPlacePaths(place: Place | undefined): Path[] {
  return place ? [...listValuePaths(place), ...(place.currencyPath ? [place.currencyPath] : [])] : [];
}

/** The paths that hold a place's value: one, unless it has `paths`. */
export function listValuePaths({ path, paths }: Place): Path[] {
  return paths ? Object.values(paths) : [path];
}

export function countWildcards(path: Path): number {
  let count = 0;
  for (const step of path) if (isWildcard(step)) count++;
  return count;
}

/** The path of the items or entries that each wildcard matches: `a[*].b[*]` gives `a[*]` and `a[*].b[*]`. */
export function listEntryPaths(path: Path): Path[] {
  return path.flatMap((step, i) => (isWildcard(step) ? [path.slice(0, i + 1)] : []));
}

/** The path of the list or map under each wildcard: `a[*].b[*]` gives `a` and `a[*].b`. */
export function listContainerPaths(path: Path): Path[] {
  return path.flatMap((step, i) => (isWildcard(step) ? [path.slice(0, i)] : []));
}
