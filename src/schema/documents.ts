// Reads schema files, tells their dialect, and follows the references between them. It never uses the network.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { displayPath } from '../base/files/read.js';
import { readJsonOrYaml } from '../base/files/yaml.js';
import { getChild, listKeys, parsePointer } from '../base/json/access.js';
import type { Key } from '../base/json/path.js';
import { isObject, type Json } from '../base/json/value.js';
import { FourcellError } from '../base/problems/error.js';

/** The year, or draft number, of a JSON Schema dialect. Later dialects are larger. */
type Dialect = 4 | 7 | 2019 | 2020;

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
function readDialect(schema: Json | undefined, fallback: Dialect): Dialect {
  const uri = isObject(schema) ? schema.$schema : undefined;
  if (typeof uri !== 'string') return fallback;
  if (/draft-04|iglucentral\.com/.test(uri)) return 4;
  if (/draft-0[67]/.test(uri)) return 7;
  return uri.includes('2019-09') ? 2019 : 2020;
}

/** Versions after 3.1 count as 3.1, since their schemas are the same. */
type OpenApiVersion = 2 | 3 | 3.1;

/** Undefined for a value that is no OpenAPI document. YAML makes a number of a version that lacks quotes. */
export function readOpenApiVersion(document: Json | undefined): OpenApiVersion | undefined {
  const version = isObject(document) ? (document.openapi ?? document.swagger) : undefined;
  if (typeof version !== 'string' && typeof version !== 'number') return undefined;
  const number = Number.parseFloat(String(version));
  return ([3.1, 3, 2] as const).find((known) => number >= known);
}

/** A value in a schema file, with what is needed to follow a reference from it. */
export interface Site {
  value: Json | undefined;
  /** The files of the schema that it belongs to. */
  documents: Documents;
  file: string;
  pointer: string;
  /** The URI that its references are relative to. */
  base: string;
  dialect: Dialect;
  /** The version of the OpenAPI document that holds it, or that first referred to its file. */
  openapi?: OpenApiVersion | undefined;
}

/** An `$id` inside these keywords is only data, unless the word is a key in a map of schemas such as `properties`. */
const DATA_KEYWORDS = new Set(['enum', 'const', 'default', 'examples', 'example']);
const MAP_OF_SCHEMAS = /\/(properties|patternProperties|dependentSchemas|dependencies|\$defs|definitions|schemas)$/;

/** The error for a mistake at a site. */
export function siteError(site: Site, words: string, hint: string = 'Correct the schema.'): FourcellError {
  return new FourcellError('invalid-schema', `${formatSite(site)}: ${words}`, hint);
}

export function formatSite({ file, pointer }: Site): string {
  return pointer === '' ? displayPath(file) : `${displayPath(file)}#${pointer}`;
}

function resolveUrl(reference: string, base: string): URL | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base) : undefined;
}

const withoutFragment = (url: URL): string => url.href.replace(/#.*/s, '');

function readId({ value, dialect }: Site): string | undefined {
  const id = isObject(value) ? (value.$id ?? (dialect === 4 ? value.id : undefined)) : undefined;
  return typeof id === 'string' ? id : undefined;
}

/** The site of a value inside `outer`. The value's own `$schema` and `$id` override those of `outer`. */
function makeSite(value: Json | undefined, pointer: string, outer: Omit<Site, 'value' | 'pointer'>): Site {
  const { documents, file, base, openapi } = outer;
  const site = { value, documents, file, pointer, base, dialect: readDialect(value, outer.dialect), openapi };
  const id = readId(site);
  // Up to draft-07, an id beside `$ref` is ignored. At the root of a file it is kept, since authors mean it there.
  const isIgnored = site.dialect <= 7 && site.pointer !== '' && getChild(site.value, '$ref') !== undefined;
  const url = id === undefined || isIgnored ? undefined : resolveUrl(id, site.base);
  return url ? { ...site, base: withoutFragment(url) } : site;
}

export function childSite(site: Site, key: Key): Site {
  const token = String(key).replaceAll('~', '~0').replaceAll('/', '~1');
  return makeSite(getChild(site.value, key), `${site.pointer}/${token}`, site);
}

/** The members of an object or the items of a list; none for any other value. */
export function childSites(site: Site): [string, Site][] {
  return listKeys(site.value).map((key) => [String(key), childSite(site, key)]);
}

/** The meta-schemas come with Ajv, so a reference to one needs no network. */
function findMetaSchemaFile(uri: string): string | undefined {
  const [, draft, year, part] =
    /^https?:\/\/json-schema\.org\/(?:draft-(0[467])\/schema|draft\/(2019-09|2020-12)\/(schema|meta\/[a-z-]+))$/.exec(
      uri,
    ) ?? [];
  if (!draft && !year) return undefined;
  const name = draft ? `draft-${draft}` : `${year}/${part}`;
  const library = draft === '04' ? 'ajv-draft-04' : 'ajv';
  return createRequire(import.meta.url).resolve(`${library}/dist/refs/json-schema-${name}.json`);
}

/** The files of one schema, read as its references reach them. */
export class Documents {
  /** The user's files that were read. */
  readonly files: string[] = [];
  readonly warnings: string[] = [];
  /** The files, the schemas that have an id, and the anchors. */
  private readonly sitesByUri = new Map<string, Site>();
  /** By the URI of their resource, and then by name. `$recursiveAnchor` is one whose name is empty. */
  readonly dynamicAnchors = new Map<string, Map<string, Site>>();

  /** Adds a document that is already parsed. Its references are relative to `file`, which need not exist. */
  add(file: string, value: Json, from?: Site): Site {
    const uri = pathToFileURL(file).href;
    const openapi = readOpenApiVersion(value) ?? from?.openapi;
    const root = makeSite(value, '', { documents: this, file, base: uri, dialect: from?.dialect ?? 2020, openapi });
    this.sitesByUri.set(uri, root);
    this.registerIds(root);
    return root;
  }

  open(file: string, from?: Site): Site {
    const known = this.sitesByUri.get(pathToFileURL(file).href);
    if (known) return known;
    const value = readJsonOrYaml(file, false, (warning) => this.warnings.push(warning));
    this.files.push(resolve(file));
    return this.add(file, value, from);
  }

  /** What a `$ref` at `from` refers to. */
  follow(reference: string, from: Site): Site {
    const at = reference.indexOf('#');
    const fragment = at < 0 ? '' : decodeFragment(reference.slice(at + 1));
    const resource = this.findResource(at < 0 ? reference : reference.slice(0, at), from);
    const target =
      fragment === '' || fragment.startsWith('/')
        ? parsePointer(resource.value ?? null, fragment).reduce(childSite, resource)
        : this.findAnchor(resource, fragment);
    if (target?.value !== undefined) return target;
    if (fragment === '/') return resource;
    throw siteError(from, `${reference} refers to nothing in ${displayPath(resource.file)}`, 'Correct the reference.');
  }

  findAnchor(resource: Site, name: string): Site | undefined {
    return this.sitesByUri.get(`${resource.base}#${name}`);
  }

  /** The file or the schema with an id that an address names. An empty address names the one that holds `from`. */
  private findResource(address: string, from: Site): Site {
    const url = address === '' ? undefined : resolveUrl(address, from.base);
    const uri = url ? withoutFragment(url) : address || from.base;
    const known = this.sitesByUri.get(uri);
    if (known) return known;
    const meta = findMetaSchemaFile(uri);
    if (meta) return this.add(meta, readJsonOrYaml(meta));

    // A schema whose `$id` is a URL finds others of that host on disk, at the same relative path.
    const isSameHost = url?.host && url.host === new URL(from.base).host;
    const relative = isSameHost ? posix.relative(posix.dirname(new URL(from.base).pathname), url.pathname) : address;
    const local = resolveUrl(relative, pathToFileURL(from.file).href);
    const file = local?.protocol === 'file:' && !local.host ? fileURLToPath(local) : undefined;
    if (file && existsSync(file)) return this.open(file, from);
    if (file && !URL.canParse(address)) {
      const message = `${formatSite(from)}: $ref names ${displayPath(file)}, which does not exist`;
      throw new FourcellError('not-found', message, 'A reference is relative to the file that holds it.');
    }
    const hint = 'Fourcell never reads the network. Save that schema beside this one and refer to the file.';
    throw siteError(from, `cannot follow $ref ${address}`, hint);
  }

  /** Notes every id and anchor at or below a site. */
  private registerIds(site: Site): void {
    const { value } = site;
    if (isObject(value)) {
      const id = readId(site);
      const anchors = [value.$anchor, value.$dynamicAnchor, id?.split('#')[1]];
      const uris = anchors.filter((name) => typeof name === 'string' && name).map((name) => `${site.base}#${name}`);
      if (id !== undefined) uris.push(site.base);
      for (const uri of uris) if (!this.sitesByUri.has(uri)) this.sitesByUri.set(uri, site);
      const dynamic = value.$recursiveAnchor === true ? '' : value.$dynamicAnchor;
      if (typeof dynamic === 'string') {
        this.dynamicAnchors.set(site.base, new Map(this.dynamicAnchors.get(site.base)).set(dynamic, site));
      }
    }
    for (const key of listKeys(value)) {
      const isData = DATA_KEYWORDS.has(key as string) && !MAP_OF_SCHEMAS.test(site.pointer);
      if (typeof getChild(value, key) === 'object' && !isData) this.registerIds(childSite(site, key));
    }
  }
}

/** What the `$ref` at a site refers to. Undefined if it has none. */
export function followRef(site: Site): Site | undefined {
  const reference = getChild(site.value, '$ref');
  return typeof reference === 'string' ? site.documents.follow(reference, site) : undefined;
}

/** A site, and all that can be reached from it through `next`, each once. */
export function collectSites(start: Site, next: (site: Site) => (Site | undefined)[]): Site[] {
  const sites = new Map([[start.value, start]]);
  // The map grows while it is read.
  for (const site of sites.values()) {
    for (const other of next(site)) if (other && !sites.has(other.value)) sites.set(other.value, other);
  }
  return [...sites.values()];
}

function decodeFragment(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
