// Reads the OpenAPI keywords that depend on other schemas: `readOnly`, `writeOnly` and `discriminator`.

import { getChild, getValue } from '../base/json/access.js';
import { isObject, type JsonObject } from '../base/json/value.js';
import { childSite, childSites, type Documents, type Site } from './documents.js';
import { ASSERTIONS } from './keywords.js';
import type { SchemaNode } from './schema.js';

type OneWayKeyword = 'readOnly' | 'writeOnly';

const cache: Record<OneWayKeyword, WeakMap<object, string[]>> = { readOnly: new WeakMap(), writeOnly: new WeakMap() };

/** A schema, and those that apply to the same value through `$ref` and `allOf`. */
function followRefsAndAllOf(start: Site, documents: Documents): Site[] {
  const sites = new Map([[start.value, start]]);
  for (const site of sites.values()) {
    const reference = getChild(site.value, '$ref');
    const members = getChild(site.value, 'allOf')
      ? childSites(childSite(site, 'allOf')).map(([, member]) => member)
      : [];
    if (typeof reference === 'string') members.push(documents.follow(reference, site));
    for (const member of members) if (!sites.has(member.value)) sites.set(member.value, member);
  }
  return [...sites.values()];
}

function findMarkedProperties(properties: Site, documents: Documents, mark: OneWayKeyword): string[] {
  if (!isObject(properties.value)) return [];
  const keys =
    cache[mark].get(properties.value) ??
    childSites(properties)
      .filter(([, property]) =>
        followRefsAndAllOf(property, documents).some(({ value }) => getChild(value, mark) === true),
      )
      .map(([key]) => key);
  cache[mark].set(properties.value, keys);
  return keys;
}

/**
 * The keys of an object that its schema marks as `readOnly`, or as `writeOnly`. They count in only one direction of an
 * API.
 */
export function findMarkedKeys(site: Site, documents: Documents, mark: OneWayKeyword): string[] {
  return followRefsAndAllOf(site, documents).flatMap((member) =>
    findMarkedProperties(childSite(member, 'properties'), documents, mark),
  );
}

const NAMED_SCHEMA = /^\/(components\/schemas|definitions)\/[^/]+$/;
/** The places where a reference makes a named schema, or a whole file, inherit from another. */
const INHERITANCE = /^(\/(components\/schemas|definitions)\/[^/]+)?(\/allOf\/\d+)*$/;

const subtypesByBase = new WeakMap<JsonObject, string[]>();

/** Whether a schema of the tag leaves a choice, and is sure to allow one of the names. */
function leavesTagOpen({ value }: Site, names: string[]): boolean {
  return Object.entries(isObject(value) ? value : {}).every(([keyword, argument]) => {
    if (keyword === 'type') return argument === 'string';
    if (keyword !== 'enum') return ['$ref', 'allOf'].includes(keyword) || !ASSERTIONS.includes(keyword);
    return Array.isArray(argument) && argument.length > 1 && names.some((name) => argument.includes(name));
  });
}

/**
 * Reads OpenAPI's `discriminator` as code generators do: each branch or subtype must carry its own name in the tag.
 * What a union's `discriminator` asks of one branch. Undefined if there is none, or if the branch sets its own tag.
 */
export function makeTagSchema(union: Site, branch: Site, documents: Documents): SchemaNode | undefined {
  const key = getValue(union.value, ['discriminator', 'propertyName']);
  const mapping = getValue(union.value, ['discriminator', 'mapping']);
  const reference = getChild(branch.value, '$ref');
  if (!union.openapi || typeof key !== 'string' || typeof reference !== 'string') return undefined;
  const lastStep = (text: string): string => text.replace(/.*\//s, '');
  const mapped = Object.entries(isObject(mapping) ? mapping : {})
    .filter(([, target]) => lastStep(String(target)) === lastStep(reference))
    .map(([name]) => name);
  const names = mapped.length > 0 ? mapped : [lastStep(reference)];
  const tagSchemas = [union, branch]
    .flatMap((site) => followRefsAndAllOf(site, documents))
    .flatMap((site) => followRefsAndAllOf(childSite(childSite(site, 'properties'), key), documents));
  if (!tagSchemas.every((site) => leavesTagOpen(site, names))) return undefined;
  return { type: ['object'], required: [key], properties: { [key]: { enum: names } } };
}

/** The names of the schemas beside `base` that inherit from it through `allOf`. */
function findSubtypes(base: Site, documents: Documents): string[] {
  const siblings = documents.follow(`#${base.pointer.replace(/\/[^/]+$/, '')}`, documents.open(base.file));
  const inherits = (site: Site): boolean =>
    getChild(site.value, 'allOf') !== undefined &&
    followRefsAndAllOf(site, documents).some(({ value }) => value === base.value && site.value !== value);
  return childSites(siblings).flatMap(([name, site]) => (inherits(site) ? name : []));
}

/**
 * A reference to `Pet`, which has a discriminator and no union, stands for any of its subtypes such as `Cat` and `Dog`.
 * Returns the site rewritten as the union of those. Undefined for any other site.
 */
export function listSubtypes(site: Site, documents: Documents): Site | undefined {
  const { $ref: reference, ...besideReference } = site.value as JsonObject;
  // Inheritance and the branches of a union name exactly one type.
  const namesOneType = INHERITANCE.test(site.pointer) || /\/(any|one)Of\/\d+$/.test(site.pointer);
  if (!site.openapi || typeof reference !== 'string' || namesOneType) return undefined;
  const base = documents.follow(reference, site);
  if (!isObject(base.value) || !NAMED_SCHEMA.test(base.pointer)) return undefined;
  const { discriminator, oneOf, anyOf } = base.value;
  if (discriminator === undefined || oneOf || anyOf) return undefined;

  const names = subtypesByBase.get(base.value) ?? findSubtypes(base, documents);
  subtypesByBase.set(base.value, names);
  if (names.length === 0) return undefined;
  const value = {
    ...besideReference,
    anyOf: names.map((name) => ({ $ref: reference.replace(/[^/]*$/, () => name) })),
    // In OpenAPI 2.0 the discriminator is only the name of the key.
    discriminator: typeof discriminator === 'string' ? { propertyName: discriminator } : discriminator,
  };
  return { ...site, value };
}
