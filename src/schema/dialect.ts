// Tells which dialect of JSON Schema, or which version of OpenAPI, a document is written in.
import { isObject, type Json } from '../json/value.js';

/** The year, or draft number, of a JSON Schema dialect. Later dialects are larger. */
export type Dialect = 4 | 7 | 2019 | 2020;

/** The dialect that introduced each of the later keywords. Earlier dialects ignore them. */
export const INTRODUCED_IN: Readonly<Record<string, Dialect>> = {
  dependentRequired: 2019,
  dependentSchemas: 2019,
  unevaluatedItems: 2019,
  unevaluatedProperties: 2019,
  minContains: 2019,
  maxContains: 2019,
  prefixItems: 2020,
};

/** The dialect that a schema names in `$schema`. */
export function readDialect(schema: Json | undefined, fallback: Dialect): Dialect {
  const uri = isObject(schema) ? schema.$schema : undefined;
  if (typeof uri !== 'string') return fallback;
  if (/draft-04|iglucentral\.com/.test(uri)) return 4;
  if (/draft-0[67]/.test(uri)) return 7;
  return uri.includes('2019-09') ? 2019 : 2020;
}

/** Versions after 3.1 count as 3.1, since their schemas are the same. */
export type OpenApiVersion = 2 | 3 | 3.1;

/** Undefined for a value that is no OpenAPI document. YAML makes a number of a version that lacks quotes. */
export function readOpenApiVersion(document: Json | undefined): OpenApiVersion | undefined {
  const version = isObject(document) ? (document.openapi ?? document.swagger) : undefined;
  if (typeof version !== 'string' && typeof version !== 'number') return undefined;
  const number = Number.parseFloat(String(version));
  return ([3.1, 3, 2] as const).find((known) => number >= known);
}
