// Reads the OpenAPI keywords that depend on other schemas: `readOnly`, `writeOnly` and `discriminator`.

import { getOrCreate, memoize } from '../base/collections.js';
import { getChild, getValue } from '../base/json/access.js';
import { isObject, type Json, type JsonObject } from '../base/json/value.js';
import { childSite, childSites, collectSites, type Documents, followRef, type Site } from './documents.js';
import { ASSERTIONS } from './keywords.js';
import type { SchemaNode } from './schema.js';

type OneWayKeyword = 'readOnly' | 'writeOnly';

/** The marked keys of each `properties`, and the subtypes of each base. Many references lead to each of those. */
const getCaches = memoize((_: Documents) => ({
  readOnly: new Map<Json, string[]>(),
  writeOnly: new Map<Json, string[]>(),
  subtypes: new Map<Json, string[]>(),
}));

/** A schema, and those that apply to the same value through `$ref` and `allOf`. */
function followRefsAndAllOf(start: Site): Site[] {
  return collectSites(start, (site) => {
    const members = getChild(site.value, 'allOf') ? childSites(childSite(site, 'allOf')) : [];
    return [...members.map(([, member]) => member), followRef(site)];
  });
}

/** The keys of an object that its schema marks `readOnly`, or `writeOnly`. They count in only one direction of an API. */
export function findMarkedKeys(site: Site, mark: OneWayKeyword): string[] {
  const isMarked = (property: Site): boolean =>
    followRefsAndAllOf(property).some(({ value }) => getChild(value, mark) === true);
  return followRefsAndAllOf(site).flatMap((member) => {
    const properties = getChild(member.value, 'properties');
    if (!isObject(properties)) return [];
    const listMarked = (): string[] =>
      childSites(childSite(member, 'properties')).flatMap(([key, property]) => (isMarked(property) ? key : []));
    return getOrCreate(getCaches(site.documents)[mark], properties, listMarked);
  });
}

const NAMED_SCHEMA = /^\/(components\/schemas|definitions)\/[^/]+$/;
/** The places where a reference makes a named schema, or a whole file, inherit from another. */
const INHERITANCE = /^(\/(components\/schemas|definitions)\/[^/]+)?(\/allOf\/\d+)*$/;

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
export function makeTagSchema(union: Site, branch: Site): SchemaNode | undefined {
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
    .flatMap(followRefsAndAllOf)
    .flatMap((site) => followRefsAndAllOf(childSite(childSite(site, 'properties'), key)));
  if (!tagSchemas.every((site) => leavesTagOpen(site, names))) return undefined;
  return { type: ['object'], required: [key], properties: { [key]: { enum: names } } };
}

/** The names of the schemas beside `base` that inherit from it through `allOf`. */
function findSubtypes(base: Site): string[] {
  const { documents } = base;
  const siblings = documents.follow(`#${base.pointer.replace(/\/[^/]+$/, '')}`, documents.open(base.file));
  const inherits = (site: Site): boolean =>
    getChild(site.value, 'allOf') !== undefined &&
    followRefsAndAllOf(site).some(({ value }) => value === base.value && site.value !== value);
  return childSites(siblings).flatMap(([name, site]) => (inherits(site) ? name : []));
}

/**
 * A reference to `Pet`, which has a discriminator and no union, stands for any of its subtypes such as `Cat` and `Dog`.
 * Returns the site rewritten as the union of those. Undefined for any other site.
 */
export function listSubtypes(site: Site): Site | undefined {
  const { $ref: reference, ...besideReference } = site.value as JsonObject;
  // Inheritance and the branches of a union name exactly one type.
  const namesOneType = INHERITANCE.test(site.pointer) || /\/(any|one)Of\/\d+$/.test(site.pointer);
  if (!site.openapi || typeof reference !== 'string' || namesOneType) return undefined;
  const base = site.documents.follow(reference, site);
  if (!isObject(base.value) || !NAMED_SCHEMA.test(base.pointer)) return undefined;
  const { discriminator, oneOf, anyOf } = base.value;
  if (discriminator === undefined || oneOf || anyOf) return undefined;

  const names = getOrCreate(getCaches(site.documents).subtypes, base.value, () => findSubtypes(base));
  if (names.length === 0) return undefined;
  const value = {
    ...besideReference,
    anyOf: names.map((name) => ({ $ref: reference.replace(/[^/]*$/, () => name) })),
    // In OpenAPI 2.0 the discriminator is only the name of the key.
    discriminator: typeof discriminator === 'string' ? { propertyName: discriminator } : discriminator,
  };
  return { ...site, value };
}
