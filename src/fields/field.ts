import { isWildcard, type Path } from '../json/path.js';
import { type Json, type Numeric, own } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';

export type ConflictPolicy = 'reject' | 'prefer-old' | 'prefer-new';

/** How a wall-clock time is spelt. */
export interface ClockLayout {
  /** Between the parts of the date. */
  dash: string;
  /** Between the date and the time. */
  gap: string;
  /** How many characters follow the minutes: 3 for `:00`, 7 for `:00.000`. */
  tail: number;
}

/** An export of the user's with `decode` and `encode`. */
export interface CodecEntry {
  /** As the matrix file writes it. */
  name: string;
  /** Absolute. */
  file: string;
  member: string[];
}

/** Where one version keeps a field, and how it writes it. */
export interface Place {
  /** With `paths`, the first of them. */
  path: Path;
  /** The keys that one value is spread over, by the names that its codec knows them by. */
  paths?: Record<string, Path>;
  codec?: CodecEntry;
  absentAs?: Json[];
  /** For money always `major` or `minor`: `unit: USD` has become `major` with a `currency`. */
  unit?: string;
  currency?: string;
  currencyPath?: Path;
  /** By upper-case code. */
  exponents?: Record<string, number>;
  scale?: Numeric;
  offset?: Numeric;
  zone?: string;
  asString?: boolean;
  /** Meaning to spelling, or to a list of them. */
  values?: Record<string, Json>;
  /** The key that names each item of a list which is a map in another version. */
  keyedBy?: string;
  /** From the version's samples or schema: that key holds a number. */
  keyIsNumber?: boolean;
  /** From the version's samples or schema: the entries of this map hold their own key too. */
  repeatsKey?: boolean;
  /** From the version's samples: how they spell a wall-clock time, the shortest first. */
  layouts?: ClockLayout[];
  /** From the version's schema: the key must be there, if only with null. */
  required?: boolean;
  /** From the version's schema, or its `layouts`: every value is a multiple of this. */
  step?: Numeric;
  /** From the version's schema: decimal text is padded with zeros until it matches. */
  pattern?: string;
}

/** A field's value as one place writes it. */
export interface Held {
  value: Json;
  place: Place;
  /** For money: the code as the payload or the matrix file writes it. */
  currency?: string | undefined;
}

export interface Field {
  name: string;
  /** By version name. */
  at: Record<string, Place>;
  conflict?: ConflictPolicy;
  /** What absence means, and the place in whose form it is written. */
  default?: { value: Json; place: Place };
  optional: boolean;
  removeIn?: string;
}

/** A string that holds JSON. Inside Fourcell a payload has it opened, and it is closed again for users' code. */
export interface Embedded {
  path: Path;
  as: 'json' | 'base64' | 'lines';
  /** The strings that the scenarios have there. One that is unchanged is sent as it was written. */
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
  /** Null if the target's schema refuses a part of the payload that is no field. */
  readonly field: string | null;

  constructor(code: RefusalCode, message: string, field: string | null = null) {
    this.code = code;
    this.message = message;
    this.field = field;
  }
}

export function placeOf(field: Field, version: string): Place | undefined {
  return own(field.at, version);
}

export function schemaOf({ versions }: Migration, version: string): SchemaBundle | undefined {
  return versions.find(({ name }) => name === version)?.schema;
}

export function indexOfVersion({ versions }: Migration, version: string): number {
  return versions.findIndex(({ name }) => name === version);
}

export function previousOf(migration: Migration, version: string): string | undefined {
  return migration.versions[indexOfVersion(migration, version) - 1]?.name;
}

/** Every path that a version's fields and their currencies occupy. */
export function pathsIn({ fields }: Migration, version: string): Path[] {
  return fields.flatMap((field) => pathsOf(placeOf(field, version)));
}

export function pathsOf(place: Place | undefined): Path[] {
  return place ? [...partsOf(place), ...(place.currencyPath ? [place.currencyPath] : [])] : [];
}

/** The paths that hold a place's value: one, unless it has `paths`. */
export function partsOf({ path, paths }: Place): Path[] {
  return paths ? Object.values(paths) : [path];
}

export function wildcardsIn(path: Path): number {
  let count = 0;
  for (const step of path) if (isWildcard(step)) count++;
  return count;
}

/** The path of the list or map that each of a path's wildcards goes through. */
export function containersOf(path: Path): Path[] {
  return path.flatMap((step, i) => (isWildcard(step) ? [path.slice(0, i)] : []));
}
