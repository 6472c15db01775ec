// Rewrites a schema of any dialect, and all that it refers to, into the one form of `schema.ts`.

import { getOrCreate } from '../base/collections.js';
import { getChild } from '../base/json/access.js';
import { show } from '../base/json/text.js';
import { isObject, isTextList, type Json, type JsonObject } from '../base/json/value.js';
import { childSite, childSites, formatSite, type Site, siteError } from './documents.js';
import { collectNodes } from './generate/nodes.js';
import { checkPattern, invalidKeywordError, readKnownKeywords, readMeaning, readOwnKeywords } from './keywords.js';
import { findMarkedKeys, listSubtypes, makeTagSchema } from './openapi-keywords.js';
import type { Direction } from './parts.js';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema, type SchemaNode } from './schema.js';

/** What a schema means can depend on the references that led to it. It is rewritten once for each context. */
interface Context {
  /** The outermost dynamic anchor of each name. */
  anchors: ReadonlyMap<string, Site>;
  /** The keys that other schemas of the same object mark `readOnly` or `writeOnly`, so that they are left out. */
  hidden: readonly string[];
}

/** The keywords whose schemas describe the same value as the schema that holds them. */
const IN_PLACE = new Set(['allOf', 'anyOf', 'oneOf', 'then', 'else']);

const formatAddress = ({ file, pointer }: Site): string => `${file}#${pointer}`;

export class Normaliser {
  readonly defs: Schema[] = [];
  readonly warnings = new Set<string>();
  /** Each schema that was added or referred to, as it was written. */
  readonly written = new Set<Json>();
  /** What each entry of `defs` is made from. */
  private readonly targets: [Site, Context][] = [];
  private readonly indexes = new Map<string, number>();

  /**
   * `forComparison` is for `diff` on whole documents. It keeps `meaning`, and reads `nullable` and `discriminator` as
   * code generators do, which validators do not.
   */
  constructor(
    private readonly direction?: Direction,
    private readonly forComparison: boolean = false,
  ) {}

  add(entry: Site): Schema {
    this.written.add(entry.value ?? null);
    const root = this.rewrite(entry, { anchors: new Map(), hidden: [] });
    while (this.defs.length < this.targets.length) {
      this.defs.push(this.rewrite(...(this.targets[this.defs.length] as [Site, Context])));
    }
    return root;
  }

  private findHiddenKeys(site: Site): readonly string[] {
    return this.direction ? findMarkedKeys(site, this.direction === 'in' ? 'readOnly' : 'writeOnly') : [];
  }

  /** Returns the index in `defs` of the schema that a reference leads to. It is rewritten later, by `add`. */
  private addDefinition(keyword: string, reference: string, site: Site, context: Context): number {
    let target = site.documents.follow(reference, site);
    // A dynamic reference that lands on an anchor of its own name moves to the outermost anchor of that name.
    const name = keyword === '$recursiveRef' ? '' : reference.split('#')[1];
    const anchor = getChild(target.value, '$recursiveAnchor') === true ? '' : getChild(target.value, '$dynamicAnchor');
    if (keyword !== '$ref' && name !== undefined && anchor === name) target = context.anchors.get(name) ?? target;
    this.written.add(target.value ?? null);
    const hiddenByTarget = this.findHiddenKeys(target);
    const hidden = context.hidden.filter((key) => !hiddenByTarget.includes(key));
    const anchors = [...context.anchors.values()].map(formatAddress).sort();
    const key = JSON.stringify([formatAddress(target), hidden, anchors]);
    return getOrCreate(this.indexes, key, () => this.targets.push([target, { ...context, hidden }]) - 1);
  }

  private readSubschemas(raw: JsonObject, site: Site, context: Context, node: SchemaNode): void {
    const inner = (keyword: string, below: Site = childSite(site, keyword)): Schema =>
      this.rewrite(below, IN_PLACE.has(keyword) ? context : { ...context, hidden: [] });
    const readList = (keyword: string): Schema[] => {
      if (!Array.isArray(raw[keyword])) throw invalidKeywordError(site, keyword, 'a list of schemas');
      return childSites(childSite(site, keyword)).map(([, below]) => {
        const tag = this.forComparison && /^(any|one)Of$/.test(keyword) && makeTagSchema(site, below);
        return tag ? { ...tag, allOf: [inner(keyword, below)] } : inner(keyword, below);
      });
    };
    const readEntries = (keyword: string): [string, Site][] => {
      if (!isObject(raw[keyword])) throw invalidKeywordError(site, keyword, 'an object');
      const entries = childSites(childSite(site, keyword));
      return keyword === 'properties' ? entries.filter(([key]) => !context.hidden.includes(key)) : entries;
    };
    for (const keyword of SCHEMA_LIST) if (raw[keyword] !== undefined) node[keyword] = readList(keyword);
    for (const keyword of ONE_SCHEMA) {
      if (keyword === 'items' && Array.isArray(raw.items)) {
        node.prefixItems = readList('items');
        if (raw.additionalItems !== undefined) node.items = inner('additionalItems');
      } else if (raw[keyword] !== undefined) node[keyword] = inner(keyword);
    }
    for (const keyword of SCHEMA_MAP) {
      if (raw[keyword] === undefined) continue;
      node[keyword] = Object.fromEntries(readEntries(keyword).map(([key, below]) => [key, inner(keyword, below)]));
    }
    for (const source of Object.keys(node.patternProperties ?? {})) checkPattern(site, source);
    for (const keyword of ['dependencies', 'dependentRequired']) {
      if (raw[keyword] === undefined) continue;
      for (const [key, below] of readEntries(keyword)) {
        if (isTextList(below.value)) node.dependentRequired = { ...node.dependentRequired, [key]: below.value };
        else node.dependentSchemas = { ...node.dependentSchemas, [key]: inner(keyword, below) };
      }
    }
  }

  private rewrite(site: Site, outer: Context): Schema {
    if (typeof site.value === 'boolean') return site.value;
    if (!isObject(site.value)) {
      throw siteError(site, `a schema must be an object, true or false, not ${show(site.value)}`);
    }
    const subtypes = this.forComparison && listSubtypes(site);
    if (subtypes) return this.rewrite(subtypes, outer);
    const declared = site.documents.dynamicAnchors.get(site.base);
    const anchors = declared ? new Map([...declared, ...outer.anchors]) : outer.anchors;
    const hidden = [...new Set([...outer.hidden, ...this.findHiddenKeys(site)])].sort();
    const context = { anchors, hidden };

    const raw = readKnownKeywords(site, site.value, (text) => this.warnings.add(`${formatSite(site)}: ${text}`));
    if (isTextList(raw.required)) raw.required = raw.required.filter((key) => !hidden.includes(key));
    const node = readOwnKeywords(raw, site);
    if (this.forComparison) {
      const meaning = readMeaning(site.value, this.direction);
      if (meaning) node.meaning = meaning;
      if (site.value.contentSchema !== undefined) raw.contentSchema = site.value.contentSchema;
    }
    this.readSubschemas(raw, site, context, node);
    for (const keyword of ['$ref', '$recursiveRef', '$dynamicRef']) {
      const reference = raw[keyword];
      if (reference === undefined) continue;
      if (typeof reference !== 'string') throw invalidKeywordError(site, keyword, 'text');
      const ref = this.addDefinition(keyword, reference, site, context);
      if (node.ref === undefined) node.ref = ref;
      else node.allOf = [...(node.allOf ?? []), { ref }];
    }
    if (raw.nullable !== true) return node;
    if (this.forComparison && node.enum && !node.enum.includes(null)) node.enum = [...node.enum, null];
    // OpenAPI authors put `nullable` beside `allOf` or `$ref`, where there is no type to add null to.
    const otherSchemaMayRefuseNull =
      this.forComparison && (node.ref ?? node.allOf ?? node.anyOf ?? node.oneOf) !== undefined;
    return !node.type || otherSchemaMayRefuseNull ? { anyOf: [node, { type: ['null'] }] } : node;
  }
}

/** A root that has `properties` or `required` and no `type` is meant for an object. */
export function withImpliedType(root: Schema, defs: Schema[]): Schema {
  const nodes = collectNodes([root], (node) => [defs[node.ref ?? -1], ...(node.allOf ?? [])]);
  const isImplied = !nodes.some((node) => node.type) && nodes.some((node) => node.properties ?? node.required);
  return isImplied ? { ...(root as SchemaNode), type: ['object'] } : root;
}
