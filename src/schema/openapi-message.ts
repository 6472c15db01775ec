import { childOf } from '../json/access.js';
import { isObject } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { type Documents, type Site, siteBelow, siteName, sitesBelow } from './documents.js';
import { objectOf } from './envelope.js';
import { isTextList } from './keywords.js';
import type { WrittenPart } from './written-part.js';

interface Parameter {
  place: string;
  name: string;
  isRequired: boolean;
  schema: Site;
}

/** A request or a response, alike for every version of OpenAPI. */
export interface Message {
  parameters: Parameter[];
  /** By media type. */
  bodies: Map<string, WrittenPart['source']>;
  isBodyRequired: boolean;
}

/** Where an operation is described. */
export interface OperationSites {
  root: Site;
  /** The path item as it is written, after the one that it refers to, if any. */
  pathItems: Site[];
  operation: Site;
  documents: Documents;
}

const malformed = (site: Site, words: string): FourcellError =>
  new FourcellError('invalid-schema', `${siteName(site)}: ${words}`, 'Correct the OpenAPI document.');

/** The object that stands at a site, or that a reference there leads to. It may be absent. */
export function objectAt(start: Site, documents: Documents): Site {
  const seen = new Set<unknown>();
  let site = start;
  while (isObject(site.value) && typeof site.value.$ref === 'string') {
    if (seen.has(site.value)) throw malformed(start, '$ref leads back to itself');
    seen.add(site.value);
    site = documents.follow(site.value.$ref, site);
  }
  if (!isObject(site.value ?? {})) throw malformed(site, 'it must be an object');
  return site;
}

const bareType = (mediaType: string): string => mediaType.replace(/;.*/s, '').trim().toLowerCase();
const isRequired = (site: Site): boolean => childOf(site.value, 'required') === true;

function contentOf(owner: Site, documents: Documents): Map<string, Site> {
  const content = sitesBelow(objectAt(siteBelow(owner, 'content'), documents));
  const bodies = new Map<string, Site>();
  for (const [written, media] of content) {
    // Only where two differ in nothing else do a media type's parameters count.
    const isShared = content.some(([other]) => other !== written && bareType(other) === bareType(written));
    const described = objectAt(media, documents);
    // OpenAPI 3.2 describes a stream by one of its items.
    const key = childOf(described.value, 'schema') === undefined ? 'itemSchema' : 'schema';
    bodies.set(isShared ? written : bareType(written), siteBelow(described, key));
  }
  return bodies;
}

function parameterOf(site: Site, place: string, name: string, documents: Documents): Parameter {
  const parameter = { place, name: place === 'header' ? name.toLowerCase() : name, isRequired: isRequired(site) };
  const isBare = site.openapi === 2 ? place !== 'body' : !childOf(site.value, 'schema') && childOf(site.value, 'type');
  if (isBare && isObject(site.value)) {
    // In OpenAPI 2.0 the keywords stand in the parameter itself, and documents that were converted often keep them there.
    const { required: _required, name: _name, in: _in, ...keywords } = site.value;
    return { ...parameter, schema: { ...site, value: keywords } };
  }
  const [schema = siteBelow(site, 'schema')] = contentOf(site, documents).values();
  return { ...parameter, schema };
}

/** OpenAPI 2.0 lists media types apart from the one schema that they share. */
function listedTypes({ root, operation }: OperationSites, key: 'consumes' | 'produces'): string[] {
  const listed = childOf(operation.value, key) ?? childOf(root.value, key);
  return isTextList(listed) ? listed.map(bareType) : [];
}

const eachOf = (mediaTypes: string[], otherwise: string, source: WrittenPart['source']): Message['bodies'] =>
  new Map((mediaTypes.length > 0 ? mediaTypes : [otherwise]).map((mediaType) => [mediaType, source]));

function bodiesOf(sites: OperationSites, owner: Site, key: 'consumes' | 'produces'): Message['bodies'] {
  const schema = siteBelow(owner, 'schema');
  if (schema.value === undefined) return contentOf(owner, sites.documents);
  return eachOf(listedTypes(sites, key), 'application/json', schema);
}

function parametersOf({ pathItems, operation, documents }: OperationSites, path: string): Parameter[] {
  const slots = [...path.matchAll(/\{([^{}]*)\}/g)].map(([, name]) => name as string);
  const found = new Map<string, Parameter>();
  const add = (parameter: Parameter): unknown => found.set(`${parameter.place} ${parameter.name}`, parameter);
  const inPath = (index: number) => ({ place: 'path', name: String(index + 1), isRequired: true });
  for (const index of slots.keys()) add({ ...inPath(index), schema: { ...operation, value: { type: 'string' } } });
  for (const [, written] of [...pathItems, operation].flatMap((owner) => sitesBelow(siteBelow(owner, 'parameters')))) {
    const site = objectAt(written, documents);
    const [place, name] = [childOf(site.value, 'in'), childOf(site.value, 'name')];
    if (typeof place !== 'string' || typeof name !== 'string') throw malformed(site, 'a parameter needs name and in');
    const parameter = parameterOf(site, place, place === 'body' ? '' : name, documents);
    add(place === 'path' && slots.includes(name) ? { ...parameter, ...inPath(slots.indexOf(name)) } : parameter);
  }
  return [...found.values()];
}

export function requestOf(sites: OperationSites, path: string): Message {
  const parameters = parametersOf(sites, path);
  const consumes = listedTypes(sites, 'consumes');
  const body = parameters.find(({ place }) => place === 'body');
  if (body) {
    return { parameters, bodies: eachOf(consumes, 'application/json', body.schema), isBodyRequired: body.isRequired };
  }
  const fields = parameters.filter(({ place }) => place === 'formData');
  if (fields.length > 0) {
    const bodies = eachOf(consumes, 'application/x-www-form-urlencoded', (rewrite) =>
      objectOf(
        fields.map((field) => ({ ...field, schema: rewrite(field.schema) })),
        true,
      ),
    );
    return { parameters, bodies, isBodyRequired: fields.some((field) => field.isRequired) };
  }
  const requestBody = objectAt(siteBelow(sites.operation, 'requestBody'), sites.documents);
  return { parameters, bodies: bodiesOf(sites, requestBody, 'consumes'), isBodyRequired: isRequired(requestBody) };
}

export function responseOf(sites: OperationSites, written: Site): Message {
  const { documents } = sites;
  const response = objectAt(written, documents);
  const parameters = sitesBelow(siteBelow(response, 'headers')).map(([name, header]) =>
    parameterOf(objectAt(header, documents), 'header', name, documents),
  );
  return { parameters, bodies: bodiesOf(sites, response, 'produces'), isBodyRequired: true };
}
