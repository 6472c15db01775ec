// Finds the keys that a schema marks as `readOnly` or `writeOnly`. They count in only one direction of an API.
import { getChild } from '../json/access.js';
import { isObject } from '../json/value.js';
import { childSite, childSites, type Documents, type Site } from './documents.js';

type OneWayKeyword = 'readOnly' | 'writeOnly';

const cache: Record<OneWayKeyword, WeakMap<object, string[]>> = { readOnly: new WeakMap(), writeOnly: new WeakMap() };

/** A schema, and those that apply to the same value through `$ref` and `allOf`. */
export function followRefsAndAllOf(start: Site, documents: Documents): Site[] {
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

/** The keys of an object that its schema marks as `readOnly`, or as `writeOnly`. */
export function findMarkedKeys(site: Site, documents: Documents, mark: OneWayKeyword): string[] {
  return followRefsAndAllOf(site, documents).flatMap((member) =>
    findMarkedProperties(childSite(member, 'properties'), documents, mark),
  );
}
