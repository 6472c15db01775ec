import { childOf } from '../json/access.js';
import { show } from '../json/stringify.js';
import { isObject, type Json, type JsonObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { tagOf } from './discriminator.js';
import type { Direction } from './document-part.js';
import { type Documents, type Site, siteBelow, siteName, sitesBelow } from './documents.js';
import { checkPattern, invalid, isTextList, keywordsAt, nodeOf } from './keywords.js';
import { oneWayKeys } from './one-way-keys.js';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema, type SchemaNode } from './schema.js';

/** What a schema means depends on the way that led to it. One that is reached in two ways is rewritten for each. */
interface Context {
  documents: Documents;
  /** The outermost dynamic anchor of each name. */
  anchors: ReadonlyMap<string, Site>;
  /** The keys that do not count in this direction, as the other schemas of the same object say. */
  hidden: readonly string[];
}

/** The keywords whose schemas describe the very value that their owner does. */
const IN_PLACE = new Set(['allOf', 'anyOf', 'oneOf', 'then', 'else']);

const placeOf = ({ file, pointer }: Site): string => `${file}#${pointer}`;

/** Rewrites schemas, and all that they refer to, into the one form that the rest of Fourcell reads. */
export class Normaliser {
  readonly defs: Schema[] = [];
  readonly warnings = new Set<string>();
  /** Each schema that was added or referred to, as it was written. */
  readonly written = new Set<Json>();
  private readonly direction: Direction | undefined;
  private readonly asMeant: boolean;
  private readonly targets: [Site, Context][] = [];
  private readonly indexes = new Map<string, number>();

  /** `asMeant` gives `nullable` and `discriminator` the force that code generators do, and validators do not. */
  constructor(direction?: Direction, asMeant: boolean = false) {
    this.direction = direction;
    this.asMeant = asMeant;
  }

  add(entry: Site, documents: Documents): Schema {
    this.written.add(entry.value ?? null);
    const root = this.rewrite(entry, { documents, anchors: new Map(), hidden: [] });
    while (this.defs.length < this.targets.length) {
      this.defs.push(this.rewrite(...(this.targets[this.defs.length] as [Site, Context])));
    }
    return root;
  }

  private hiddenAt(site: Site, { documents }: Context): readonly string[] {
    return this.direction ? oneWayKeys(site, documents, this.direction === 'in' ? 'readOnly' : 'writeOnly') : [];
  }

  private refer(keyword: string, reference: string, site: Site, context: Context): number {
    const near = context.documents.follow(reference, site);
    const name = keyword === '$recursiveRef' ? '' : reference.split('#')[1];
    const anchor = childOf(near.value, '$recursiveAnchor') === true ? '' : childOf(near.value, '$dynamicAnchor');
    const target = (keyword !== '$ref' && name !== undefined && anchor === name && context.anchors.get(name)) || near;
    this.written.add(target.value ?? null);
    const itsOwn = this.hiddenAt(target, context);
    const hidden = context.hidden.filter((key) => !itsOwn.includes(key));
    const key = JSON.stringify([placeOf(target), hidden, [...context.anchors.values()].map(placeOf).sort()]);
    if (!this.indexes.has(key)) this.indexes.set(key, this.targets.push([target, { ...context, hidden }]) - 1);
    return this.indexes.get(key) as number;
  }

  private readSubschemas(raw: JsonObject, site: Site, context: Context, node: SchemaNode): void {
    const inner = (keyword: string, below: Site = siteBelow(site, keyword)): Schema =>
      this.rewrite(below, IN_PLACE.has(keyword) ? context : { ...context, hidden: [] });
    const listAt = (keyword: string): Schema[] => {
      if (!Array.isArray(raw[keyword])) throw invalid(site, keyword, 'a list of schemas');
      return sitesBelow(siteBelow(site, keyword)).map(([, below]) => {
        const tag = this.asMeant && /^(any|one)Of$/.test(keyword) && tagOf(site, below, context.documents);
        return tag ? { ...tag, allOf: [inner(keyword, below)] } : inner(keyword, below);
      });
    };
    const entriesAt = (keyword: string): [string, Site][] => {
      if (!isObject(raw[keyword])) throw invalid(site, keyword, 'an object');
      const entries = sitesBelow(siteBelow(site, keyword));
      return keyword === 'properties' ? entries.filter(([key]) => !context.hidden.includes(key)) : entries;
    };
    for (const keyword of SCHEMA_LIST) if (raw[keyword] !== undefined) node[keyword] = listAt(keyword);
    for (const keyword of ONE_SCHEMA) {
      if (keyword === 'items' && Array.isArray(raw.items)) {
        node.prefixItems = listAt('items');
        if (raw.additionalItems !== undefined) node.items = inner('additionalItems');
      } else if (raw[keyword] !== undefined) node[keyword] = inner(keyword);
    }
    for (const keyword of SCHEMA_MAP) {
      if (raw[keyword] === undefined) continue;
      node[keyword] = Object.fromEntries(entriesAt(keyword).map(([key, below]) => [key, inner(keyword, below)]));
    }
    for (const source of Object.keys(node.patternProperties ?? {})) checkPattern(site, source);
    for (const keyword of ['dependencies', 'dependentRequired']) {
      for (const [key, below] of raw[keyword] === undefined ? [] : entriesAt(keyword)) {
        if (isTextList(below.value)) node.dependentRequired = { ...node.dependentRequired, [key]: below.value };
        else node.dependentSchemas = { ...node.dependentSchemas, [key]: inner(keyword, below) };
      }
    }
  }

  private rewrite(site: Site, outer: Context): Schema {
    if (typeof site.value === 'boolean') return site.value;
    if (!isObject(site.value)) {
      const message = `${siteName(site)}: a schema must be an object, true or false, not ${show(site.value)}`;
      throw new FourcellError('invalid-schema', message, 'Correct the schema.');
    }
    const { documents } = outer;
    const declared = documents.dynamicAnchors.get(site.base);
    const anchors = declared ? new Map([...declared, ...outer.anchors]) : outer.anchors;
    const hidden = [...new Set([...outer.hidden, ...this.hiddenAt(site, outer)])].sort();
    const context = { documents, anchors, hidden };

    const raw = keywordsAt(site, site.value, (text) => this.warnings.add(`${siteName(site)}: ${text}`));
    if (isTextList(raw.required)) raw.required = raw.required.filter((key) => !hidden.includes(key));
    const node = nodeOf(raw, site);
    this.readSubschemas(raw, site, context, node);
    for (const keyword of ['$ref', '$recursiveRef', '$dynamicRef']) {
      const reference = raw[keyword];
      if (reference === undefined) continue;
      if (typeof reference !== 'string') throw invalid(site, keyword, 'text');
      const ref = this.refer(keyword, reference, site, context);
      if (node.ref === undefined) node.ref = ref;
      else node.allOf = [...(node.allOf ?? []), { ref }];
    }
    if (raw.nullable !== true) return node;
    if (this.asMeant && node.enum && !node.enum.includes(null)) node.enum = [...node.enum, null];
    // OpenAPI authors put `nullable` beside `allOf` or `$ref`, where there is no type to add null to.
    const isOverruled = this.asMeant && (node.ref ?? node.allOf ?? node.anyOf ?? node.oneOf) !== undefined;
    return !node.type || isOverruled ? { anyOf: [node, { type: ['null'] }] } : node;
  }
}

/** A root that has `properties` or `required` and no `type` is meant for an object. */
export function withImpliedType(root: Schema, defs: Schema[]): Schema {
  const together = new Set([root]);
  let implied = false;
  for (const node of together) {
    if (typeof node === 'boolean') continue;
    if (node.type) return root;
    implied ||= Boolean(node.properties ?? node.required);
    for (const member of [defs[node.ref ?? -1] ?? true, ...(node.allOf ?? [])]) together.add(member);
  }
  return implied ? { ...(root as SchemaNode), type: ['object'] } : root;
}
