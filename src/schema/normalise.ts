import { fullFormats } from 'ajv-formats/dist/formats.js';
import { decimal, isWhole } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { show } from '../json/stringify.js';
import { isNumeric, isObject, type Json, type JsonObject, own } from '../json/value.js';
import { FourcellError, messageOf } from '../problems/error.js';
import { nearest } from '../problems/words.js';
import { INTRODUCED } from './dialect.js';
import { type Documents, type Site, siteBelow, siteName } from './documents.js';
import {
  ONE_SCHEMA,
  patternOf,
  SCHEMA_LIST,
  SCHEMA_MAP,
  type Schema,
  type SchemaNode,
  type SchemaType,
} from './schema.js';

const TYPES = ['null', 'boolean', 'string', 'number', 'integer', 'array', 'object'];
const COUNTS = ['Length', 'Items', 'Contains', 'Properties'].flatMap((what) => [`min${what}`, `max${what}`]);
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const SCALARS = ['type', 'enum', 'const', 'format', 'multipleOf', 'pattern', 'uniqueItems', 'required', 'nullable'];
const OTHERS = ['$ref', '$recursiveRef', '$dynamicRef', 'additionalItems', 'dependencies', 'dependentRequired'];
const ASSERTIONS = [...ONE_SCHEMA, ...SCHEMA_LIST, ...SCHEMA_MAP, ...COUNTS, ...BOUNDS, ...SCALARS, ...OTHERS];
/** Words that schemas really use and that happen to lie near an assertion. */
const HARMLESS =
  /^(x-.*|\$?(id|defs|schema)|name|note|self|tags|time|title|types?cript|unit|xml|enumNames|items?Name)$/;

const isTextList = (value: Json | undefined): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

function invalid(site: Site, keyword: string, wanted: string): FourcellError {
  const { value } = siteBelow(site, keyword);
  const message = `${siteName(site)}: ${keyword} must be ${wanted}, not ${show(value)}`;
  return new FourcellError('invalid-schema', message, 'Correct the schema.');
}

function checkPattern(site: Site, source: string): string {
  try {
    patternOf(source);
    return source;
  } catch (thrown) {
    const hint = 'Patterns use the syntax of JavaScript regular expressions.';
    throw new FourcellError('invalid-schema', `${siteName(site)}: ${messageOf(thrown)}`, hint);
  }
}

function readNumbers(raw: JsonObject, site: Site, node: Record<string, unknown>): void {
  for (const keyword of [...BOUNDS, 'multipleOf', ...COUNTS]) {
    const value = raw[keyword];
    if (value === undefined || (typeof value === 'boolean' && keyword.startsWith('exclusive'))) continue;
    if (!isNumeric(value)) throw invalid(site, keyword, 'a number');
    const isCount = COUNTS.includes(keyword);
    if (isCount && (!isWhole(value) || decimal(value).lt(0))) throw invalid(site, keyword, 'a count');
    if (keyword === 'multipleOf' && decimal(value).lte(0)) throw invalid(site, keyword, 'above 0');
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
    const types = [raw.type].flat() as Json[];
    if (!isTextList(types) || !types.every((type) => TYPES.includes(type))) {
      throw invalid(site, 'type', `one of "${TYPES.join('", "')}"`);
    }
    if (types.length > 0) node.type = [...new Set(raw.nullable === true ? [...types, 'null'] : types)] as SchemaType[];
  }
  if (raw.enum !== undefined) {
    if (!Array.isArray(raw.enum) || raw.enum.length === 0) throw invalid(site, 'enum', 'a list of values');
    node.enum = raw.enum;
  }
  if (raw.const !== undefined) node.enum = (node.enum ?? [raw.const]).filter((value) => equal(value, raw.const));
  if (raw.pattern !== undefined) {
    if (typeof raw.pattern !== 'string') throw invalid(site, 'pattern', 'text');
    node.pattern = checkPattern(site, raw.pattern);
  }
  if (raw.required !== undefined) {
    if (!isTextList(raw.required)) throw invalid(site, 'required', 'a list of key names on the object');
    if (raw.required.length > 0) node.required = [...new Set(raw.required)];
  }
  if (raw.uniqueItems !== undefined && typeof raw.uniqueItems !== 'boolean') {
    throw invalid(site, 'uniqueItems', 'true or false');
  }
  if (raw.uniqueItems) node.uniqueItems = true;
  if (typeof raw.format === 'string' && Object.hasOwn(fullFormats, raw.format)) node.format = raw.format;
  if (raw.default !== undefined) node.default = raw.default;
  const examples = [...(Array.isArray(raw.examples) ? raw.examples : []), raw.example, raw.default];
  if (examples.some((example) => example !== undefined)) node.examples = examples.filter((e) => e !== undefined);
}

/** Rewrites the schema at `entry`, and all that it refers to, into the one form that the rest of Fourcell reads. */
export function normalise(entry: Site, documents: Documents): { root: Schema; defs: Schema[]; warnings: string[] } {
  const targets: Site[] = [];
  const indexes = new Map<string, number>();
  const warnings: string[] = [];

  const refer = (target: Site): number => {
    const key = `${target.file}#${target.pointer}`;
    if (!indexes.has(key)) indexes.set(key, targets.push(target) - 1);
    return indexes.get(key) as number;
  };

  /** Dynamic references are bound once: to the entry's anchor if it has one, otherwise as `$ref` would be. */
  const targetOf = (keyword: string, reference: string, site: Site): Site => {
    const near = documents.follow(reference, site);
    const marker = keyword === '$recursiveRef' ? '$recursiveAnchor' : '$dynamicAnchor';
    if (keyword === '$ref' || !childIn(near, marker)) return near;
    const outer = keyword === '$recursiveRef' ? entry : documents.anchor(entry, reference.split('#')[1] ?? '');
    return outer && childIn(outer, marker) ? outer : near;
  };

  /** The keywords that this site's dialect knows. */
  const keywordsAt = (site: Site, all: JsonObject): JsonObject => {
    const known: JsonObject = {};
    for (const [keyword, value] of Object.entries(all)) {
      if ((own(INTRODUCED, keyword) ?? 0) > site.dialect) {
        warnings.push(`${siteName(site)}: ${keyword} is ignored, because $schema names a draft that does not have it`);
      } else if (ASSERTIONS.includes(keyword) || ['examples', 'example', 'default'].includes(keyword)) {
        known[keyword] = value;
      } else if (/^format(Exclusive)?(Min|Max)imum$/.test(keyword)) {
        warnings.push(`${siteName(site)}: ${keyword} is ignored, because it is Ajv's own and no draft has it`);
      } else if (keyword.length > 3 && !HARMLESS.test(keyword)) {
        const near = nearest(keyword, ASSERTIONS);
        if (near) warnings.push(`${siteName(site)}: the unknown keyword ${keyword} is ignored. Did you mean ${near}?`);
      }
    }
    const { format } = known;
    const near = typeof format === 'string' && !Object.hasOwn(fullFormats, format) && nearest(format, FORMATS);
    if (near) warnings.push(`${siteName(site)}: the unknown format ${format} is ignored. Did you mean ${near}?`);
    return known;
  };

  const listAt = (site: Site, keyword: string): Schema[] => {
    const below = siteBelow(site, keyword);
    if (!Array.isArray(below.value)) throw invalid(site, keyword, 'a list of schemas');
    return below.value.map((_, i) => rewrite(siteBelow(below, i)));
  };

  const entriesAt = (site: Site, keyword: string): [string, Site][] => {
    const below = siteBelow(site, keyword);
    if (!isObject(below.value)) throw invalid(site, keyword, 'an object');
    return Object.keys(below.value).map((key) => [key, siteBelow(below, key)]);
  };

  const readSubschemas = (raw: JsonObject, site: Site, node: SchemaNode): void => {
    for (const keyword of SCHEMA_LIST) if (raw[keyword] !== undefined) node[keyword] = listAt(site, keyword);
    for (const keyword of ONE_SCHEMA) {
      if (keyword === 'items' && Array.isArray(raw.items)) {
        node.prefixItems = listAt(site, 'items');
        if (raw.additionalItems !== undefined) node.items = rewrite(siteBelow(site, 'additionalItems'));
      } else if (raw[keyword] !== undefined) node[keyword] = rewrite(siteBelow(site, keyword));
    }
    for (const keyword of SCHEMA_MAP) {
      if (raw[keyword] === undefined) continue;
      node[keyword] = Object.fromEntries(entriesAt(site, keyword).map(([key, below]) => [key, rewrite(below)]));
    }
    for (const source of Object.keys(node.patternProperties ?? {})) checkPattern(site, source);
    for (const keyword of ['dependencies', 'dependentRequired']) {
      for (const [key, below] of raw[keyword] === undefined ? [] : entriesAt(site, keyword)) {
        if (isTextList(below.value)) node.dependentRequired = { ...node.dependentRequired, [key]: below.value };
        else node.dependentSchemas = { ...node.dependentSchemas, [key]: rewrite(below) };
      }
    }
  };

  const rewrite = (site: Site): Schema => {
    if (typeof site.value === 'boolean') return site.value;
    if (!isObject(site.value)) {
      const message = `${siteName(site)}: a schema must be an object, true or false, not ${show(site.value)}`;
      throw new FourcellError('invalid-schema', message, 'Correct the schema.');
    }
    const raw = keywordsAt(site, site.value);
    const node: SchemaNode = {};
    readScalars(raw, site, node);
    readNumbers(raw, site, node as Record<string, unknown>);
    readSubschemas(raw, site, node);
    for (const keyword of ['$ref', '$recursiveRef', '$dynamicRef']) {
      const reference = raw[keyword];
      if (reference === undefined) continue;
      if (typeof reference !== 'string') throw invalid(site, keyword, 'text');
      const ref = refer(targetOf(keyword, reference, site));
      if (node.ref === undefined) node.ref = ref;
      else node.allOf = [...(node.allOf ?? []), { ref }];
    }
    // OpenAPI authors put `nullable` beside `allOf` or `$ref`, where there is no type to add null to.
    return raw.nullable === true && !node.type ? { anyOf: [node, { type: ['null'] }] } : node;
  };

  const root = rewrite(entry);
  const defs: Schema[] = [];
  for (const target of targets) defs.push(rewrite(target));
  return { root, defs, warnings: [...new Set(warnings)] };
}

const FORMATS = Object.keys(fullFormats).filter((name) => !/^(int\d\d|iri|uri)/.test(name));

function childIn(site: Site, keyword: string): Json | undefined {
  return isObject(site.value) ? site.value[keyword] : undefined;
}
