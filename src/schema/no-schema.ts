import { distance } from 'fastest-levenshtein';
import { childOf } from '../json/access.js';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { list } from '../problems/words.js';
import { type Documents, formatSite, type Site } from './documents.js';
import { ASSERTIONS } from './keywords.js';
import { isAnnotation, ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema } from './schema.js';

const TEXTS =
  /^(\$(id|comment|anchor|dynamicAnchor)|title|description|markdownDescription|content(Encoding|MediaType))$/;
const FLAGS = /^(\$recursiveAnchor|deprecated|readOnly|writeOnly)$/;
const OTHERS = /^(x-.*|\$(schema|vocabulary|defs)|definitions|default|examples?|contentSchema|xml|externalDocs)$/;
const DEFINITIONS = ['$defs', 'definitions'];
/** Where a schema stands in an OpenAPI document. */
const SCHEMA_PLACE = /^\/(components\/schemas|definitions)\/|\/schema(\/|$)/;

function isKeyword(key: string, value: Json): boolean {
  if (TEXTS.test(key)) return typeof value === 'string';
  if (FLAGS.test(key)) return typeof value === 'boolean';
  if (key === 'id') return typeof value === 'string' && /^(#|\w+:)/.test(value);
  // A misspelt keyword gets a warning. Short keys of payloads lie too near to tell: `count` and `const`.
  const slips = key.length < 7 ? 0 : 2;
  return OTHERS.test(key) || ASSERTIONS.some((keyword) => distance(key, keyword) <= slips);
}

/** Whether it has no keyword that could refuse a value. */
function assertsNothing(root: Schema, defs: Schema[]): boolean {
  const found = new Set([root]);
  const holders: string[] = ['ref', ...ONE_SCHEMA, ...SCHEMA_LIST, ...SCHEMA_MAP];
  for (const schema of found) {
    if (typeof schema === 'boolean') {
      if (schema) continue;
      return false;
    }
    if (schema.not !== undefined || Object.keys(schema).some((key) => !holders.includes(key) && !isAnnotation(key))) {
      return false;
    }
    const inner = [
      defs[schema.ref ?? -1],
      ...ONE_SCHEMA.map((keyword) => schema[keyword]),
      ...[...SCHEMA_LIST, ...SCHEMA_MAP].flatMap((keyword) => Object.values(schema[keyword] ?? {})),
    ];
    for (const one of inner) if (one !== undefined) found.add(one);
  }
  return true;
}

/** What shows that a value which asserts nothing was never meant to accept everything. */
function signAt({ value, openapi, pointer }: Site, isEntry: boolean): string | undefined {
  if (!isObject(value)) return undefined;
  if (value.$ref === undefined && DEFINITIONS.some((key) => Object.keys(value[key] ?? {}).length > 0)) {
    return 'it holds only definitions';
  }
  if (/json-schema\.org|iglucentral\.com/.test(String(childOf(value, '$schema')))) return undefined;
  const foreign = Object.keys(value).filter((key) => !isKeyword(key, value[key] as Json));
  if (openapi && SCHEMA_PLACE.test(pointer)) return undefined;
  if (foreign.length > 0) return `it has ${list(foreign, 'and', 4)}, and no keyword that checks anything`;
  if (Array.isArray(value.items) && value.items.some((item) => isObject(item) && Object.keys(item).length > 0)) {
    return 'its items check nothing';
  }
  return openapi && isEntry ? 'OpenAPI has no schema at that place' : undefined;
}

/** Unknown keywords are ignored, so any object would pass for a schema that accepts everything. */
export function refuseIfNoSchema(entry: Site, documents: Documents, root: Schema, defs: Schema[], name: string): void {
  if (!assertsNothing(root, defs)) return;
  const sites = new Map([[entry.value, entry]]);
  for (const site of sites.values()) {
    const sign = signAt(site, site === entry);
    if (sign) {
      const hint = 'Give a JSON Schema, or point at one, as in file.json#/$defs/Quote. To accept everything, write {}.';
      throw new FourcellError(
        'invalid-schema',
        `${site === entry ? name : formatSite(site)} is not a schema: ${sign}`,
        hint,
      );
    }
    const reference = childOf(site.value, '$ref');
    const target = typeof reference === 'string' && documents.follow(reference, site);
    if (target && !sites.has(target.value)) sites.set(target.value, target);
  }
}
