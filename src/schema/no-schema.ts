// Refuses a file that is not a schema at all. JSON Schema ignores unknown keywords, so a payload given by mistake would
// otherwise be a schema that accepts everything.
import { distance } from 'fastest-levenshtein';
import { getChild } from '../json/access.js';
import { isObject, type Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { formatList } from '../problems/words.js';
import { type Documents, formatSite, type Site } from './documents.js';
import { ASSERTIONS } from './keywords.js';
import { isAnnotation, listSubschemas, ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema } from './schema.js';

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

/** Whether it has no keyword that could refuse a value. */
function assertsNothing(root: Schema, defs: Schema[]): boolean {
  const found = new Set([root]);
  const containerKeywords: string[] = ['ref', ...ONE_SCHEMA, ...SCHEMA_LIST, ...SCHEMA_MAP];
  for (const schema of found) {
    if (typeof schema === 'boolean') {
      if (schema) continue;
      return false;
    }
    if (
      schema.not !== undefined ||
      Object.keys(schema).some((key) => !containerKeywords.includes(key) && !isAnnotation(key))
    ) {
      return false;
    }
    if (schema.ref !== undefined) found.add(defs[schema.ref] as Schema);
    for (const inner of listSubschemas(schema)) found.add(inner);
  }
  return true;
}

/**
 * For a value that asserts nothing: why it seems to be no schema. Undefined if it may be meant to accept everything.
 */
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

/** `root` and `defs` are the normalised form of `entry`. */
export function refuseIfNoSchema(entry: Site, documents: Documents, root: Schema, defs: Schema[], name: string): void {
  if (!assertsNothing(root, defs)) return;
  const sites = new Map([[entry.value, entry]]);
  for (const site of sites.values()) {
    const reason = explainWhyNoSchema(site, site === entry);
    if (reason) {
      const hint = 'Give a JSON Schema, or point at one, as in file.json#/$defs/Quote. To accept everything, write {}.';
      const message = `${site === entry ? name : formatSite(site)} is not a schema: ${reason}`;
      throw new FourcellError('invalid-schema', message, hint);
    }
    const reference = getChild(site.value, '$ref');
    const target = typeof reference === 'string' && documents.follow(reference, site);
    if (target && !sites.has(target.value)) sites.set(target.value, target);
  }
}
