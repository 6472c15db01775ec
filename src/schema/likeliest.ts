import type { Location } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { schemasAt } from './lookup.js';
import type { SchemaBundle } from './schema.js';

/** An alternative of a union that refuses a value. */
export interface Alternative {
  schema: SchemaBundle;
  /** The value's keys that hold none of the values that it lists for them. */
  refusedKeys: Location;
  issueCount: number;
}

/**
 * The index of the alternative that a value was meant to be, and whether a key's fixed value says so, which is how most
 * unions of objects tell theirs apart. Failing that, it is the one that knows most of the keys, and then the nearest.
 */
export function likeliest(alternatives: Alternative[], value: Json): { index: number; isTagged: boolean } {
  const keys = isObject(value) ? Object.keys(value) : [];
  const refused = new Set(alternatives.flatMap(({ refusedKeys }) => refusedKeys));
  const ranks = alternatives.map(({ schema, refusedKeys, issueCount }, index) => {
    const choicesFor = (key: string): number =>
      Math.min(...schemasAt(schema, [key], 'sure').map((node) => node.enum?.length ?? Infinity));
    // The fewer values a key may take, the more it says that it holds one of them, or that it does not.
    const weightOf = (some: Location): number =>
      some.reduce<number>((sum, key) => sum + 1 / choicesFor(String(key)), 0);
    const tags = weightOf(keys.filter((key) => refused.has(key) && !refusedKeys.includes(key)));
    const wrongTags = refusedKeys.filter((key) => choicesFor(String(key)) === 1).length;
    const named = new Set(schemasAt(schema, [], 'possible').flatMap((node) => Object.keys(node.properties ?? {})));
    return { index, tags, wrongTags, known: keys.filter((key) => named.has(key)).length, issueCount };
  });
  const [best] = ranks.sort(
    (a, b) => b.tags - a.tags || a.wrongTags - b.wrongTags || b.known - a.known || a.issueCount - b.issueCount,
  );
  return { index: best?.index ?? 0, isTagged: Boolean(best?.tags) };
}
