// Reads the operations of an OpenAPI 2.0, 3.0 or 3.1 document, with their parameters and bodies.

import { getChild } from '../base/json/access.js';
import { getOwn, isObject, isTextList } from '../base/json/value.js';
import type { FourcellError } from '../base/problems/error.js';
import { compareText } from '../base/problems/words.js';
import { childSite, childSites, collectSites, followRef, type Site, siteError } from './documents.js';
import {
  type Direction,
  makeEnvelopeSchema,
  makeParametersSchema,
  type Parameter,
  type WrittenOperation,
  type WrittenPart,
} from './parts.js';
import type { ValueMeaning } from './schema.js';

/** OpenAPI 2.0's `collectionFormat`, as the styles of OpenAPI 3. `csv` is the default style, not exploded. */
const COLLECTION_STYLES: Readonly<Record<string, string>> = {
  ssv: 'spaceDelimited',
  pipes: 'pipeDelimited',
  tsv: 'tabDelimited',
};

/** Names the style for each kind of value. Two styles that write that kind in the same way get the same name. */
function nameStyles(style: string, explode: boolean): Record<string, string> {
  const name = explode ? `${style.replace(/^\w+Delimited$/, 'form')} with explode` : style;
  return {
    scalarStyle: style === 'label' || style === 'matrix' ? style : 'plain',
    arrayStyle: style === 'simple' ? style : name,
    objectStyle: style === 'deepObject' ? style : name,
  };
}

/**
 * Works out how an OpenAPI parameter is written as text. `ids=1,2` and `ids=1&ids=2` fit one schema, but a service that
 * reads one of them misreads the other. Undefined if the parameter is written in the way that OpenAPI 3 assumes for its
 * place.
 */
function readParameterStyle({ value, openapi }: Site, place: string): ValueMeaning | undefined {
  const [mediaType] = Object.keys(getChild(value, 'content') ?? {});
  if (mediaType !== undefined) return { arrayStyle: mediaType, objectStyle: mediaType };
  if (openapi === 2 && getChild(value, 'type') !== 'array') return undefined;

  const defaultStyle = place === 'path' || place === 'header' ? 'simple' : 'form';
  const collectionFormat = String(getChild(value, 'collectionFormat'));
  const style = String(
    (openapi === 2 ? getOwn(COLLECTION_STYLES, collectionFormat) : getChild(value, 'style')) ?? defaultStyle,
  );
  const explode = openapi === 2 ? collectionFormat === 'multi' : (getChild(value, 'explode') ?? style === 'form');
  const usual = nameStyles(defaultStyle, defaultStyle === 'form');
  const unusual = Object.entries(nameStyles(style, explode === true)).filter(([kind, name]) => usual[kind] !== name);
  return unusual.length > 0 ? Object.fromEntries(unusual) : undefined;
}

/** A request or a response. */
interface Message {
  parameters: Parameter[];
  /** By media type. */
  bodies: Map<string, WrittenPart['source']>;
  isBodyRequired: boolean;
}

/** Where an operation is described. */
interface OperationSites {
  root: Site;
  /** The path item. If it has a `$ref`, the item that it refers to comes first. */
  pathItems: Site[];
  operation: Site;
}

const malformedError = (site: Site, words: string): FourcellError =>
  siteError(site, words, 'Correct the OpenAPI document.');

/** Follows `$ref` from a site to the object that it leads to. The object may be absent. */
function resolveObject(start: Site): Site {
  const site = collectSites(start, (from) => [followRef(from)]).at(-1) as Site;
  if (followRef(site)) throw malformedError(start, '$ref leads back to itself');
  if (!isObject(site.value ?? {})) throw malformedError(site, 'it must be an object');
  return site;
}

const stripMediaTypeParameters = (mediaType: string): string => mediaType.replace(/;.*/s, '').trim().toLowerCase();
const isRequired = (site: Site): boolean => getChild(site.value, 'required') === true;

function readContent(owner: Site): Map<string, Site> {
  const content = childSites(resolveObject(childSite(owner, 'content')));
  const bodies = new Map<string, Site>();
  for (const [written, media] of content) {
    // Parameters such as `; version=2` are kept only if two media types differ in nothing else.
    const isShared = content.some(
      ([other]) => other !== written && stripMediaTypeParameters(other) === stripMediaTypeParameters(written),
    );
    const described = resolveObject(media);
    // OpenAPI 3.2 describes a stream by one of its items.
    const key = getChild(described.value, 'schema') === undefined ? 'itemSchema' : 'schema';
    bodies.set(isShared ? written : stripMediaTypeParameters(written), childSite(described, key));
  }
  return bodies;
}

function readParameter(site: Site, place: string, name: string): Parameter {
  const parameter = {
    place,
    name: place === 'header' ? name.toLowerCase() : name,
    isRequired: isRequired(site),
    style: readParameterStyle(site, place),
  };
  const hasInlineSchema =
    site.openapi === 2 ? place !== 'body' : !getChild(site.value, 'schema') && getChild(site.value, 'type');
  if (hasInlineSchema && isObject(site.value)) {
    // In OpenAPI 2.0 the keywords stand in the parameter itself. Converted documents often keep them there.
    const { required: _required, name: _name, in: _in, ...keywords } = site.value;
    return { ...parameter, schema: { ...site, value: keywords } };
  }
  const [schema = childSite(site, 'schema')] = readContent(site).values();
  return { ...parameter, schema };
}

/** OpenAPI 2.0 lists media types apart from the one schema that they share. */
function readSwaggerMediaTypes({ root, operation }: OperationSites, key: 'consumes' | 'produces'): string[] {
  const listed = getChild(operation.value, key) ?? getChild(root.value, key);
  return isTextList(listed) ? listed.map(stripMediaTypeParameters) : [];
}

/** Gives each of the media types the same schema. If none is listed, `fallback` is assumed. */
function shareSchema(mediaTypes: string[], fallback: string, source: WrittenPart['source']): Message['bodies'] {
  return new Map((mediaTypes.length > 0 ? mediaTypes : [fallback]).map((mediaType) => [mediaType, source]));
}

function readBodies(sites: OperationSites, owner: Site, key: 'consumes' | 'produces'): Message['bodies'] {
  const schema = childSite(owner, 'schema');
  if (schema.value === undefined) return readContent(owner);
  return shareSchema(readSwaggerMediaTypes(sites, key), 'application/json', schema);
}

/** Path parameters are named by their position, from 1, so that renaming one changes nothing. */
function readParameters({ pathItems, operation }: OperationSites, path: string): Parameter[] {
  const placeholders = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name as string);
  const found = new Map<string, Parameter>();
  const add = (parameter: Parameter): unknown => found.set(`${parameter.place} ${parameter.name}`, parameter);
  const byPosition = (index: number) => ({ place: 'path', name: String(index + 1), isRequired: true });
  // A placeholder is text until a parameter describes it.
  const anyText = { ...operation, value: { type: 'string' } };
  for (const index of placeholders.keys()) add({ ...byPosition(index), schema: anyText });
  // The operation comes last, because its parameters override those of the path.
  for (const [, written] of [...pathItems, operation].flatMap((owner) => childSites(childSite(owner, 'parameters')))) {
    const site = resolveObject(written);
    const place = getChild(site.value, 'in');
    const name = getChild(site.value, 'name');
    if (typeof place !== 'string' || typeof name !== 'string') {
      throw malformedError(site, 'a parameter needs name and in');
    }
    const parameter = readParameter(site, place, place === 'body' ? '' : name);
    const position = place === 'path' ? placeholders.indexOf(name) : -1;
    add(position < 0 ? parameter : { ...parameter, ...byPosition(position) });
  }
  return [...found.values()];
}

function readRequest(sites: OperationSites, path: string): Message {
  const parameters = readParameters(sites, path);
  const consumes = readSwaggerMediaTypes(sites, 'consumes');
  const body = parameters.find(({ place }) => place === 'body');
  if (body) {
    return {
      parameters,
      bodies: shareSchema(consumes, 'application/json', body.schema),
      isBodyRequired: body.isRequired,
    };
  }
  const fields = parameters.filter(({ place }) => place === 'formData');
  if (fields.length > 0) {
    const source: WrittenPart['source'] = (rewrite) => makeParametersSchema(fields, true, rewrite);
    const bodies = shareSchema(consumes, 'application/x-www-form-urlencoded', source);
    return { parameters, bodies, isBodyRequired: fields.some((field) => field.isRequired) };
  }
  const requestBody = resolveObject(childSite(sites.operation, 'requestBody'));
  return { parameters, bodies: readBodies(sites, requestBody, 'consumes'), isBodyRequired: isRequired(requestBody) };
}

function readResponse(sites: OperationSites, written: Site): Message {
  const response = resolveObject(written);
  const parameters = childSites(childSite(response, 'headers')).map(([name, header]) =>
    readParameter(resolveObject(header), 'header', name),
  );
  return { parameters, bodies: readBodies(sites, response, 'produces'), isBodyRequired: true };
}

const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];

const OPPOSITE = { in: 'out', out: 'in' } as const;

function listMethods(pathItem: Site): [string, Site][] {
  const usual = childSites(pathItem).filter(([method]) => METHODS.includes(method.toLowerCase()));
  const all = [...usual, ...childSites(childSite(pathItem, 'additionalOperations'))];
  return all.map(([method, site]) => [method.toUpperCase(), site]);
}

function splitIntoParts(
  name: string,
  direction: Direction,
  { parameters, bodies, isBodyRequired }: Message,
): WrittenPart[] {
  const bodyParts = [...bodies].map(
    ([mediaType, source]): WrittenPart => ({ name, direction, holds: 'body', mediaType, source }),
  );
  const source: WrittenPart['source'] = (rewrite) =>
    makeEnvelopeSchema(direction, parameters, [...bodies.keys()], isBodyRequired, rewrite);
  return [...bodyParts, { name, direction, holds: 'envelope', source }];
}

/** The members of a map such as `paths` or `responses`, without its extensions. */
const listEntries = (site: Site): [string, Site][] =>
  childSites(resolveObject(site)).filter(([key]) => !key.startsWith('x-'));

function readOperation(
  sites: OperationSites,
  name: string,
  key: string,
  path: string,
  direction: Direction,
): WrittenOperation[] {
  const { root, operation } = sites;
  const responses = listEntries(childSite(operation, 'responses')).flatMap(([status, response]) =>
    splitIntoParts(`${name} ${status.replace(/xx$/, 'XX')}`, OPPOSITE[direction], readResponse(sites, response)),
  );
  const parts = [...splitIntoParts(`${name} request`, direction, readRequest(sites, path)), ...responses];
  const text = getChild(operation.value, 'description') ?? getChild(operation.value, 'summary');
  const own = { name, key, description: typeof text === 'string' ? text : undefined, parts };
  // A callback may refer to itself, so its own callbacks are left out.
  if (direction === 'out') return [own];
  const callbacks = listEntries(childSite(operation, 'callbacks')).flatMap(([event, callback]) =>
    readPaths(root, callback, 'out', { name: `${name} ${event}`, key: `${key} ${event}` }),
  );
  return [own, ...callbacks];
}

/** `callback` names the callback that the paths belong to, if they do. */
function readPaths(
  root: Site,
  paths: Site,
  direction: Direction,
  callback?: { name: string; key: string },
): WrittenOperation[] {
  const found = listEntries(paths).flatMap(([path, written]) => {
    const pathItems = [...new Set([resolveObject(written), written])];
    return [...new Map(pathItems.flatMap(listMethods))].flatMap(([method, site]) => {
      const sites = { root, pathItems, operation: resolveObject(site) };
      const name = `${method} ${path}`;
      return isObject(sites.operation.value) ? { sites, path, name, pattern: name.replace(/\{[^{}]*\}/g, '{}') } : [];
    });
  });
  // The key of `GET /a/{id}` is its pattern, `GET /a/{}`. If two paths share a pattern, only the first gets it as key.
  const lastFirst = found.toSorted((a, b) => compareText(b.name, a.name));
  const firstByPattern = new Map(lastFirst.map(({ pattern, name }) => [pattern, name]));
  return found.flatMap(({ sites, path, name, pattern }) =>
    callback
      ? readOperation(sites, `${callback.name} ${name}`, `${callback.key} ${name}`, '', direction)
      : readOperation(sites, name, firstByPattern.get(pattern) === name ? pattern : name, path, direction),
  );
}

/** In webhooks and callbacks the service is the caller, so a request goes out and a response comes in. */
export function readOperations(root: Site): WrittenOperation[] {
  const all = [
    ...readPaths(root, childSite(root, 'paths'), 'in'),
    // Before OpenAPI 3.1, webhooks stand under an extension.
    ...['x-webhooks', 'webhooks'].flatMap((key) => readPaths(root, childSite(root, key), 'out')),
  ];
  return [...new Map(all.map((operation) => [operation.key, operation])).values()];
}
