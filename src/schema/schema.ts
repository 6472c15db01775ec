// The normalised form of a schema. Every dialect is rewritten into it on loading, and all other code reads only this.
import type { Json, JsonType, Numeric } from '../base/json/value.js';

export type SchemaType = JsonType | 'integer';

/** What a schema says about how a value is read. No validator checks it, but a change to it can break a caller. */
export interface ValueMeaning {
  /** What the receiver assumes if the key is left out. */
  default?: Json;
  /** From `x-extensible-enum`: the values that the receiver understands. */
  knownValues?: Json[];
  contentEncoding?: string;
  contentMediaType?: string;
  /** How a parameter is written as text, for each kind of value that is not written in the default way. */
  scalarStyle?: string;
  arrayStyle?: string;
  objectStyle?: string;
  /** OpenAPI's `xml` keyword. */
  xml?: Json;
}

/**
 * The keywords mean what they do in JSON Schema 2020-12. `const` has become `enum`, `type` is always a list, and most
 * annotations are gone.
 */
export interface SchemaNode {
  /** An index into `defs`. It applies together with the node's other keywords. */
  ref?: number;
  type?: SchemaType[];
  enum?: Json[];
  format?: string;
  /** From `examples`, `example` and `default`. They assert nothing and need not be valid. */
  examples?: Json[];
  /** What the absence of this value stands for. It is among the examples too. */
  default?: Json;
  /** These two are kept only when whole documents are compared. They assert nothing, but make two schemas differ. */
  meaning?: ValueMeaning;
  contentSchema?: Schema;

  minimum?: Numeric;
  maximum?: Numeric;
  exclusiveMinimum?: Numeric;
  exclusiveMaximum?: Numeric;
  multipleOf?: Numeric;

  minLength?: number;
  maxLength?: number;
  pattern?: string;

  prefixItems?: Schema[];
  items?: Schema;
  unevaluatedItems?: Schema;
  contains?: Schema;
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;

  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema;
  unevaluatedProperties?: Schema;
  propertyNames?: Schema;
  required?: string[];
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Record<string, Schema>;
  minProperties?: number;
  maxProperties?: number;

  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
}

export type Schema = boolean | SchemaNode;

/** Where a Standard Schema is found. */
export interface SchemaExport {
  /** Absolute. */
  file: string;
  member: string[];
}

/** A schema with everything that it refers to. It is plain data, so it can be sent to another process. */
export interface SchemaBundle {
  /** For messages: the file, with its pointer if it has one. */
  name: string;
  root: Schema;
  defs: Schema[];
  /** The Standard Schema whose `validate` decides what is valid, and the JSON Schema that it gave. */
  standard?: SchemaExport & { root: Schema };
  /** For a schema that is not simply the text of its files: what the lock calls it, and the hash that it pins. */
  pin?: { name: string; hash: string };
}

export interface LoadedSchema {
  bundle: SchemaBundle;
  /** Absolute paths of the schema's file and of those that it refers to. */
  files: string[];
  warnings: string[];
  /** What `lock` pins if the schema is not simply a file's text: the schema and all that it refers to, as written. */
  result?: Json[];
}

/** The keywords whose value is a schema, a list of schemas, and a map of schemas. */
export const ONE_SCHEMA = [
  'items',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
  'not',
  'if',
  'then',
  'else',
  'contentSchema',
] as const;
export const SCHEMA_LIST = ['prefixItems', 'allOf', 'anyOf', 'oneOf'] as const;
export const SCHEMA_MAP = ['properties', 'patternProperties', 'dependentSchemas'] as const;

export function listSubschemas(node: SchemaNode): Schema[] {
  return [
    ...ONE_SCHEMA.flatMap((keyword) => node[keyword] ?? []),
    ...SCHEMA_LIST.flatMap((keyword) => node[keyword] ?? []),
    ...SCHEMA_MAP.flatMap((keyword) => Object.values(node[keyword] ?? {})),
  ];
}

/** Whether a keyword only describes, and asserts nothing. */
export const isAnnotation = (keyword: string): boolean => keyword === 'examples' || keyword === 'default';
