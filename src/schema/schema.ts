import type { Json, JsonType, Numeric } from '../json/value.js';

export { patternOf } from './pattern.js';

export type SchemaType = JsonType | 'integer';

/**
 * Every dialect is rewritten on loading into this one form, which has the meaning of JSON Schema 2020-12. `const` has
 * become `enum`, `type` is always a list, and annotations other than examples are gone.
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
  /** The Standard Schema whose `validate` has the last word, and the root that stands for it. */
  standard?: SchemaExport & { root: Schema };
  /** For a schema that is not simply the text of its files: what the lock calls it, and the hash that it pins. */
  pin?: { name: string; hash: string };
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
] as const;
export const SCHEMA_LIST = ['prefixItems', 'allOf', 'anyOf', 'oneOf'] as const;
export const SCHEMA_MAP = ['properties', 'patternProperties', 'dependentSchemas'] as const;

/** Whether a keyword only describes, and asserts nothing. */
export const isAnnotation = (keyword: string): boolean => keyword === 'examples' || keyword === 'default';
