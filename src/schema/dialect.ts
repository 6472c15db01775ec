import { isObject, type Json } from '../json/value.js';

/** The year, or draft number, of a JSON Schema dialect. Later dialects are larger. */
export type Dialect = 4 | 7 | 2019 | 2020;

/** The keywords that an earlier dialect does not know, and so ignores. */
export const INTRODUCED: Readonly<Record<string, Dialect>> = {
  dependentRequired: 2019,
  dependentSchemas: 2019,
  unevaluatedItems: 2019,
  unevaluatedProperties: 2019,
  minContains: 2019,
  maxContains: 2019,
  prefixItems: 2020,
};

/** The dialect that a schema names. */
export function readDialect(schema: Json | undefined, otherwise: Dialect): Dialect {
  const uri = isObject(schema) ? schema.$schema : undefined;
  if (typeof uri !== 'string') return otherwise;
  if (/draft-04|iglucentral\.com/.test(uri)) return 4;
  if (/draft-0[67]/.test(uri)) return 7;
  return uri.includes('2019-09') ? 2019 : 2020;
}

/** Later versions than 3.1 have its schemas. */
export type OpenApiVersion = 2 | 3 | 3.1;

/** Undefined for a value that is no OpenAPI document. YAML makes a number of a version that lacks quotes. */
export function readOpenApiVersion(document: Json | undefined): OpenApiVersion | undefined {
  const version = isObject(document) ? (document.openapi ?? document.swagger) : undefined;
  if (typeof version !== 'string' && typeof version !== 'number') return undefined;
  const number = Number.parseFloat(String(version));
  return number >= 3.1 ? 3.1 : number >= 3 ? 3 : number >= 2 ? 2 : undefined;
}
