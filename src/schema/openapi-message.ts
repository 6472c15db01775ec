// Reads the parameters and bodies of one request or response, into one form for OpenAPI 2.0, 3.0 and 3.1.
import { getChild } from '../json/access.js';
import { isObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { childSite, childSites, type Documents, formatSite, type Site } from './documents.js';
import { makeObjectSchema } from './envelope.js';
import { isTextList } from './keywords.js';
import { readParameterStyle } from './parameter-style.js';
import type { ValueMeaning } from './schema.js';
import type { RawPart } from './written-part.js';

interface Parameter {
  place: string;
  name: string;
  isRequired: boolean;
  schema: Site;
  style?: ValueMeaning | undefined;
}

/** A request or a response. */
export interface Message {
  parameters: Parameter[];
  /** By media type. */
  bodies: Map<string, RawPart['source']>;
  isBodyRequired: boolean;
}

/** Where an operation is described. */
export interface OperationSites {
  root: Site;
  /** The path item. If it has a `$ref`, the item that it refers to comes first. */
  pathItems: Site[];
  operation: Site;
  documents: Documents;
}

const malformedError = (site: Site, words: string): FourcellError =>
  new FourcellError('invalid-schema', `${formatSite(site)}: ${words}`, 'Correct the OpenAPI document.');

/** Follows `$ref` from a site to the object that it leads to. The object may be absent. */
export function resolveObject(start: Site, documents: Documents): Site {
  const seen = new Set<unknown>();
  let site = start;
  while (isObject(site.value) && typeof site.value.$ref === 'string') {
    if (seen.has(site.value)) throw malformedError(start, '$ref leads back to itself');
    seen.add(site.value);
    site = documents.follow(site.value.$ref, site);
  }
  if (!isObject(site.value ?? {})) throw malformedError(site, 'it must be an object');
  return site;
}

const stripMediaTypeParameters = (mediaType: string): string => mediaType.replace(/;.*/s, '').trim().toLowerCase();
const isRequired = (site: Site): boolean => getChild(site.value, 'required') === true;

function readContent(owner: Site, documents: Documents): Map<string, Site> {
  const content = childSites(resolveObject(childSite(owner, 'content'), documents));
  const bodies = new Map<string, Site>();
  for (const [written, media] of content) {
    // Parameters such as `; version=2` are kept only if two media types differ in nothing else.
    const isShared = content.some(
      ([other]) => other !== written && stripMediaTypeParameters(other) === stripMediaTypeParameters(written),
    );
    const described = resolveObject(media, documents);
    // OpenAPI 3.2 describes a stream by one of its items.
    const key = getChild(described.value, 'schema') === undefined ? 'itemSchema' : 'schema';
    bodies.set(isShared ? written : stripMediaTypeParameters(written), childSite(described, key));
  }
  return bodies;
}

function readParameter(site: Site, place: string, name: string, documents: Documents): Parameter {
  const parameter = {
    place,
    name: place === 'header' ? name.toLowerCase() : name,
    isRequired: isRequired(site),
    style: readParameterStyle(site, place),
  };
  const hasInlineSchema =
    site.openapi === 2 ? place !== 'body' : !getChild(site.value, 'schema') && getChild(site.value, 'type');
  if (hasInlineSchema && isObject(site.value)) {
    // In OpenAPI 2.0 the keywords stand in the parameter itself, and documents that were converted often keep them
    // there.
    const { required: _required, name: _name, in: _in, ...keywords } = site.value;
    return { ...parameter, schema: { ...site, value: keywords } };
  }
  const [schema = childSite(site, 'schema')] = readContent(site, documents).values();
  return { ...parameter, schema };
}

/** OpenAPI 2.0 lists media types apart from the one schema that they share. */
function readSwaggerMediaTypes({ root, operation }: OperationSites, key: 'consumes' | 'produces'): string[] {
  const listed = getChild(operation.value, key) ?? getChild(root.value, key);
  return isTextList(listed) ? listed.map(stripMediaTypeParameters) : [];
}

/** Gives each of the media types the same schema. If none is listed, `fallback` is assumed. */
function shareSchema(mediaTypes: string[], fallback: string, source: RawPart['source']): Message['bodies'] {
  return new Map((mediaTypes.length > 0 ? mediaTypes : [fallback]).map((mediaType) => [mediaType, source]));
}

function readBodies(sites: OperationSites, owner: Site, key: 'consumes' | 'produces'): Message['bodies'] {
  const schema = childSite(owner, 'schema');
  if (schema.value === undefined) return readContent(owner, sites.documents);
  return shareSchema(readSwaggerMediaTypes(sites, key), 'application/json', schema);
}

/** Path parameters are named by their position, from 1, so that renaming one changes nothing. */
function readParameters({ pathItems, operation, documents }: OperationSites, path: string): Parameter[] {
  const placeholders = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name as string);
  const found = new Map<string, Parameter>();
  const add = (parameter: Parameter): unknown => found.set(`${parameter.place} ${parameter.name}`, parameter);
  const byPosition = (index: number) => ({ place: 'path', name: String(index + 1), isRequired: true });
  // A placeholder is text until a parameter describes it.
  const anyText = { ...operation, value: { type: 'string' } };
  for (const index of placeholders.keys()) add({ ...byPosition(index), schema: anyText });
  // The operation comes last, because its parameters override those of the path.
  for (const [, written] of [...pathItems, operation].flatMap((owner) => childSites(childSite(owner, 'parameters')))) {
    const site = resolveObject(written, documents);
    const place = getChild(site.value, 'in');
    const name = getChild(site.value, 'name');
    if (typeof place !== 'string' || typeof name !== 'string') {
      throw malformedError(site, 'a parameter needs name and in');
    }
    const parameter = readParameter(site, place, place === 'body' ? '' : name, documents);
    const position = place === 'path' ? placeholders.indexOf(name) : -1;
    add(position < 0 ? parameter : { ...parameter, ...byPosition(position) });
  }
  return [...found.values()];
}

export function readRequest(sites: OperationSites, path: string): Message {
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
    const bodies = shareSchema(consumes, 'application/x-www-form-urlencoded', (rewrite) =>
      makeObjectSchema(
        fields.map((field) => ({ ...field, schema: rewrite(field.schema) })),
        true,
      ),
    );
    return { parameters, bodies, isBodyRequired: fields.some((field) => field.isRequired) };
  }
  const requestBody = resolveObject(childSite(sites.operation, 'requestBody'), sites.documents);
  return { parameters, bodies: readBodies(sites, requestBody, 'consumes'), isBodyRequired: isRequired(requestBody) };
}

export function readResponse(sites: OperationSites, written: Site): Message {
  const { documents } = sites;
  const response = resolveObject(written, documents);
  const parameters = childSites(childSite(response, 'headers')).map(([name, header]) =>
    readParameter(resolveObject(header, documents), 'header', name, documents),
  );
  return { parameters, bodies: readBodies(sites, response, 'produces'), isBodyRequired: true };
}
