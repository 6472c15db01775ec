import { childOf, getAt } from '../json/access.js';
import { isObject } from '../json/value.js';
import { type Documents, type Site, siteBelow } from './documents.js';
import { ASSERTIONS } from './keywords.js';
import { together } from './one-way-keys.js';
import type { SchemaNode } from './schema.js';

/** Whether a tag's own schema leaves a choice, and is sure to allow one of the names. */
function isOpenTo({ value }: Site, names: string[]): boolean {
  return Object.entries(isObject(value) ? value : {}).every(([keyword, argument]) => {
    if (keyword === 'type') return argument === 'string';
    if (keyword !== 'enum') return ['$ref', 'allOf'].includes(keyword) || !ASSERTIONS.includes(keyword);
    return Array.isArray(argument) && argument.length > 1 && names.some((name) => argument.includes(name));
  });
}

/** What a union's `discriminator` asks of one alternative. Undefined if it has none, or the alternative sets its own tag. */
export function tagOf(union: Site, alternative: Site, documents: Documents): SchemaNode | undefined {
  const [key, mapping] = ['propertyName', 'mapping'].map((name) => getAt(union.value, ['discriminator', name]));
  const reference = childOf(alternative.value, '$ref');
  if (!union.openapi || typeof key !== 'string' || typeof reference !== 'string') return undefined;
  const lastStep = (text: string): string => text.replace(/.*\//s, '');
  const mapped = Object.entries(isObject(mapping) ? mapping : {})
    .filter(([, target]) => lastStep(String(target)) === lastStep(reference))
    .map(([name]) => name);
  const names = mapped.length > 0 ? mapped : [lastStep(reference)];
  const own = [union, alternative]
    .flatMap((site) => together(site, documents))
    .flatMap((site) => together(siteBelow(siteBelow(site, 'properties'), key), documents));
  if (!own.every((site) => isOpenTo(site, names))) return undefined;
  return { type: ['object'], required: [key], properties: { [key]: { enum: names } } };
}
