// Reads the keywords of one schema object, and refuses or warns of mistakes: a bad value, a misspelt keyword, or a file
// that is no schema at all.

import { distance } from 'fastest-levenshtein';
import { getChild } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import { decimal, isWhole } from '../base/json/decimal.js';
import { show } from '../base/json/text.js';
import { getOwn, isNumeric, isObject, isTextList, type Json, type JsonObject } from '../base/json/value.js';
import { FourcellError, getErrorMessage } from '../base/problems/error.js';
import { findNearestName, formatList } from '../base/problems/words.js';
import { collectSites, followRef, formatSite, INTRODUCED_IN, type Site, siteError } from './documents.js';
import { FORMATS } from './formats.js';
import type { Direction } from './parts.js';
import { compilePattern } from './pattern.js';
import {
  isAnnotation,
  listSubschemas,
  ONE_SCHEMA,
  SCHEMA_LIST,
  SCHEMA_MAP,
  type SchemaBundle,
  type SchemaNode,
  type SchemaType,
  type ValueMeaning,
} from './schema.js';

const TYPES = ['null', 'boolean', 'string', 'number', 'integer', 'array', 'object'];
const COUNTS = ['Length', 'Items', 'Contains', 'Properties'].flatMap((what) => [`min${what}`, `max${what}`]);
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const SCALARS = ['type', 'enum', 'const', 'format', 'multipleOf', 'pattern', 'uniqueItems', 'required', 'nullable'];
const OTHERS = ['$ref', '$recursiveRef', '$dynamicRef', 'additionalItems', 'dependencies', 'dependentRequired'];
const APPLICATORS = [...ONE_SCHEMA, ...SCHEMA_LIST, ...SCHEMA_MAP].filter((keyword) => keyword !== 'contentSchema');
/** The keywords that can make a schema refuse a value. */
export const ASSERTIONS = [...APPLICATORS, ...COUNTS, ...BOUNDS, ...SCALARS, ...OTHERS];
const ANNOTATIONS = ['examples', 'example', 'default'];
const SUGGESTED_FORMATS = Object.keys(FORMATS).filter((name) => !/^(int\d\d|iri|uri)/.test(name));
/** Words that real schemas use, and that look like a misspelling of an assertion. */
const NOT_MISSPELLINGS =
  /^(x-.*|\$?(id|defs|schema)|name|note|self|tags|time|title|types?cript|unit|xml|enumNames|items?Name)$/;

export function invalidKeywordError(site: Site, keyword: string, wanted: string): FourcellError {
  return siteError(site, `${keyword} must be ${wanted}, not ${show(getChild(site.value, keyword))}`);
}

export function checkPattern(site: Site, source: string): string {
  try {
    compilePattern(source);
    return source;
  } catch (thrown) {
    throw siteError(site, getErrorMessage(thrown), 'Patterns use the syntax of JavaScript regular expressions.');
  }
}

function readNumbers(raw: JsonObject, site: Site, node: Record<string, unknown>): void {
  for (const keyword of [...BOUNDS, 'multipleOf', ...COUNTS]) {
    const value = raw[keyword];
    if (value === undefined || (typeof value === 'boolean' && keyword.startsWith('exclusive'))) continue;
    if (!isNumeric(value)) throw invalidKeywordError(site, keyword, 'a number');
    const isCount = COUNTS.includes(keyword);
    if (isCount && (!isWhole(value) || decimal(value).lt(0))) throw invalidKeywordError(site, keyword, 'a count');
    if (keyword === 'multipleOf' && decimal(value).lte(0)) throw invalidKeywordError(site, keyword, 'above 0');
    node[keyword] = isCount ? Math.min(Number(value), Number.MAX_SAFE_INTEGER) : value;
  }
  // Draft-04 and OpenAPI 3.0 make a bound exclusive with a flag beside it.
  for (const [bound, flag] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (raw[flag] !== true || node[bound] === undefined) continue;
    node[flag] = node[bound];
    delete node[bound];
  }
}

function readScalars(raw: JsonObject, site: Site, node: SchemaNode): void {
  if (raw.type !== undefined) {
    const types = [site.openapi === 2 && raw.type === 'file' ? 'string' : raw.type].flat() as Json[];
    if (!isTextList(types) || !types.every((type) => TYPES.includes(type))) {
      throw invalidKeywordError(site, 'type', `one of "${TYPES.join('", "')}"`);
    }
    if (types.length > 0) node.type = [...new Set(raw.nullable === true ? [...types, 'null'] : types)] as SchemaType[];
  }
  if (raw.enum !== undefined) {
    if (!Array.isArray(raw.enum)) throw invalidKeywordError(site, 'enum', 'a list of values');
    node.enum = raw.enum;
  }
  if (raw.const !== undefined) node.enum = (node.enum ?? [raw.const]).filter((value) => equal(value, raw.const));
  if (raw.pattern !== undefined) {
    if (typeof raw.pattern !== 'string') throw invalidKeywordError(site, 'pattern', 'text');
    node.pattern = checkPattern(site, raw.pattern);
  }
  if (raw.required !== undefined) {
    if (!isTextList(raw.required)) throw invalidKeywordError(site, 'required', 'a list of key names on the object');
    if (raw.required.length > 0) node.required = [...new Set(raw.required)];
  }
  if (raw.uniqueItems !== undefined && typeof raw.uniqueItems !== 'boolean') {
    throw invalidKeywordError(site, 'uniqueItems', 'true or false');
  }
  if (raw.uniqueItems) node.uniqueItems = true;
  if (typeof raw.format === 'string' && Object.hasOwn(FORMATS, raw.format)) node.format = raw.format;
  if (raw.default !== undefined) node.default = raw.default;
  const examples = [...(Array.isArray(raw.examples) ? raw.examples : []), raw.example, raw.default];
  if (examples.some((example) => example !== undefined)) node.examples = examples.filter((e) => e !== undefined);
}

/** The keywords of a schema object that its dialect knows. It warns of others that were probably meant to count. */
export function readKnownKeywords(site: Site, all: JsonObject, warn: (text: string) => void): JsonObject {
  const known: JsonObject = {};
  for (const [keyword, value] of Object.entries(all)) {
    if ((getOwn(INTRODUCED_IN, keyword) ?? 0) > site.dialect) {
      warn(`${keyword} is ignored, because $schema names a draft that does not have it`);
    } else if (keyword === 'nullable' || keyword === 'x-nullable') {
      if (value !== true) continue;
      if (site.openapi !== 3.1) known.nullable = true;
      else warn(`${keyword} is ignored, because OpenAPI 3.1 does not have it. Add "null" to type.`);
    } else if (ASSERTIONS.includes(keyword) || ANNOTATIONS.includes(keyword)) {
      known[keyword] = value;
    } else if (/^format(Exclusive)?(Min|Max)imum$/.test(keyword)) {
      warn(`${keyword} is ignored, because it is Ajv's own and no draft has it`);
    } else if (keyword.length > 3 && !NOT_MISSPELLINGS.test(keyword)) {
      const near = findNearestName(keyword, ASSERTIONS);
      if (near) warn(`the unknown keyword ${keyword} is ignored. Did you mean ${near}?`);
    }
  }
  const { format } = known;
  const near =
    typeof format === 'string' && !Object.hasOwn(FORMATS, format) && findNearestName(format, SUGGESTED_FORMATS);
  if (near) warn(`the unknown format ${format} is ignored. Did you mean ${near}?`);
  return known;
}

/** Makes a node of the keywords that hold no subschema. */
export function readOwnKeywords(raw: JsonObject, site: Site): SchemaNode {
  const node: SchemaNode = {};
  readScalars(raw, site, node);
  readNumbers(raw, site, node as Record<string, unknown>);
  return node;
}

/** Undefined if the schema says nothing of the kind. Defaults and known values matter only in what callers send. */
export function readMeaning(written: JsonObject, direction: Direction | undefined): ValueMeaning | undefined {
  const { contentEncoding, contentMediaType, xml, 'x-extensible-enum': knownValues } = written;
  const meaning: ValueMeaning = {};
  if (typeof contentEncoding === 'string') meaning.contentEncoding = contentEncoding.toLowerCase();
  if (typeof contentMediaType === 'string') meaning.contentMediaType = contentMediaType.toLowerCase();
  if (xml !== undefined) meaning.xml = xml;
  if (direction === 'in') {
    if (written.default !== undefined) meaning.default = written.default;
    // An entry is a value, or an object such as `{ value, description }`.
    if (Array.isArray(knownValues)) meaning.knownValues = knownValues.map((entry) => getChild(entry, 'value') ?? entry);
  }
  return Object.keys(meaning).length > 0 ? meaning : undefined;
}

const TEXT_KEYWORDS =
  /^(\$(id|comment|anchor|dynamicAnchor)|title|description|markdownDescription|content(Encoding|MediaType))$/;
const FLAG_KEYWORDS = /^(\$recursiveAnchor|deprecated|readOnly|writeOnly)$/;
const OTHER_KEYWORDS =
  /^(x-.*|\$(schema|vocabulary|defs)|definitions|default|examples?|contentSchema|xml|externalDocs)$/;
const DEFINITIONS = ['$defs', 'definitions'];
/** Where a schema stands in an OpenAPI document. */
const SCHEMA_PLACE = /^\/(components\/schemas|definitions)\/|\/schema(\/|$)/;

function isKeyword(key: string, value: Json): boolean {
  if (TEXT_KEYWORDS.test(key)) return typeof value === 'string';
  if (FLAG_KEYWORDS.test(key)) return typeof value === 'boolean';
  if (key === 'id') return typeof value === 'string' && /^(#|\w+:)/.test(value);
  // A misspelt keyword counts, and gets a warning. A short key does not: a payload's `count` is too near to `const`.
  const allowedTypos = key.length < 7 ? 0 : 2;
  return OTHER_KEYWORDS.test(key) || ASSERTIONS.some((keyword) => distance(key, keyword) <= allowedTypos);
}

/** The keywords that refuse a value only if one of their subschemas does. */
const CONTAINER_KEYWORDS: string[] = ['ref', ...ONE_SCHEMA, ...SCHEMA_LIST, ...SCHEMA_MAP].filter(
  (name) => name !== 'not',
);

/** Whether it has no keyword that could refuse a value. */
function assertsNothing({ root, defs }: SchemaBundle): boolean {
  const found = new Set([root]);
  for (const schema of found) {
    if (schema === true) continue;
    if (!schema || Object.keys(schema).some((key) => !CONTAINER_KEYWORDS.includes(key) && !isAnnotation(key)))
      return false;
    for (const inner of [defs[schema.ref ?? -1] ?? true, ...listSubschemas(schema)]) found.add(inner);
  }
  return true;
}

/** Why a value that asserts nothing seems to be no schema. Undefined if it may be meant to accept everything. */
function explainWhyNoSchema({ value, openapi, pointer }: Site, isEntry: boolean): string | undefined {
  if (!isObject(value)) return undefined;
  if (value.$ref === undefined && DEFINITIONS.some((key) => Object.keys(value[key] ?? {}).length > 0)) {
    return 'it holds only definitions';
  }
  if (/json-schema\.org|iglucentral\.com/.test(String(getChild(value, '$schema')))) return undefined;
  const foreign = Object.keys(value).filter((key) => !isKeyword(key, value[key] as Json));
  if (openapi && SCHEMA_PLACE.test(pointer)) return undefined;
  if (foreign.length > 0) return `it has ${formatList(foreign, 'and', 4)}, and no keyword that checks anything`;
  if (Array.isArray(value.items) && value.items.some((item) => isObject(item) && Object.keys(item).length > 0)) {
    return 'its items check nothing';
  }
  return openapi && isEntry ? 'OpenAPI has no schema at that place' : undefined;
}

/**
 * Refuses a file that is not a schema at all. JSON Schema ignores unknown keywords, so a payload given by mistake would
 * otherwise be a schema that accepts everything. `bundle` is the normalised form of `entry`.
 */
export function refuseIfNoSchema(entry: Site, bundle: SchemaBundle): void {
  if (!assertsNothing(bundle)) return;
  for (const site of collectSites(entry, (from) => [followRef(from)])) {
    const reason = explainWhyNoSchema(site, site === entry);
    if (!reason) continue;
    const message = `${site === entry ? bundle.name : formatSite(site)} is not a schema: ${reason}`;
    const hint = 'Give a JSON Schema, or point at one, as in file.json#/$defs/Quote. To accept everything, write {}.';
    throw new FourcellError('invalid-schema', message, hint);
  }
}
