import { isWildcard, type Path } from '../json/path.js';
import { type Json, type Numeric, own } from '../json/value.js';
import type { SchemaBundle } from '../schema/schema.js';

export type ConflictPolicy = 'reject' | 'prefer-old' | 'prefer-new';

/** Where one version keeps a field, and how it writes it. */
export interface Place {
  path: Path;
  /** For money always `major` or `minor`: `unit: USD` has become `major` with a `currency`. */
  unit?: string;
  currency?: string;
  currencyPath?: Path;
  /** By upper-case code. */
  exponents?: Record<string, number>;
  scale?: Numeric;
  asString?: boolean;
  /** Meaning to spelling. */
  values?: Record<string, Json>;
  /** From the version's schema: every value is a multiple of this. */
  step?: Numeric;
  /** From the version's schema: decimal text is padded with zeros until it matches. */
  pattern?: string;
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

export type RefusalCode = 'missing' | 'type' | 'unit' | 'currency' | 'enum' | 'inexact' | 'conflict' | 'schema';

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
  return place ? [place.path, ...(place.currencyPath ? [place.currencyPath] : [])] : [];
}

export function wildcardsIn(path: Path): number {
  return path.filter(isWildcard).length;
}
