import { childOf } from '../json/access.js';
import { isObject } from '../json/value.js';
import { type Documents, type Site, siteBelow, sitesBelow } from './documents.js';

type OneWay = 'readOnly' | 'writeOnly';

const known: Record<OneWay, WeakMap<object, string[]>> = { readOnly: new WeakMap(), writeOnly: new WeakMap() };

/** A schema, and those that apply with it through `$ref` and `allOf`. */
export function together(start: Site, documents: Documents): Site[] {
  const sites = new Map([[start.value, start]]);
  for (const site of sites.values()) {
    const reference = childOf(site.value, '$ref');
    const members = childOf(site.value, 'allOf')
      ? sitesBelow(siteBelow(site, 'allOf')).map(([, member]) => member)
      : [];
    if (typeof reference === 'string') members.push(documents.follow(reference, site));
    for (const member of members) if (!sites.has(member.value)) sites.set(member.value, member);
  }
  return [...sites.values()];
}

function markedKeys(properties: Site, documents: Documents, mark: OneWay): string[] {
  if (!isObject(properties.value)) return [];
  const keys =
    known[mark].get(properties.value) ??
    sitesBelow(properties)
      .filter(([, property]) => together(property, documents).some(({ value }) => childOf(value, mark) === true))
      .map(([key]) => key);
  known[mark].set(properties.value, keys);
  return keys;
}

/** The keys of an object that its schema marks as `readOnly`, or as `writeOnly`. */
export function oneWayKeys(site: Site, documents: Documents, mark: OneWay): string[] {
  return together(site, documents).flatMap((member) => markedKeys(siteBelow(member, 'properties'), documents, mark));
}
