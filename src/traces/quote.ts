// A recorded payload may hold anything private, so reports and answers quote only the values that a finding is about.

import { walkValues } from '../json/access.js';
import { contains, type Key, type Path } from '../json/path.js';
import { isNumeric, isObject, type Json, setOwn } from '../json/value.js';

/** A shorter value would be found in a message by chance, and says little about anyone. */
const SHORTEST_PRIVATE_VALUE = 5;

function keepPaths(value: Json, paths: readonly Path[]): Json | undefined {
  if (paths.some((path) => path.length === 0)) return value;
  const keepChild = (child: Json, key: Key): Json | undefined => {
    const rests = paths.filter((path) => contains(path.slice(0, 1), [key])).map((path) => path.slice(1));
    return rests.length > 0 ? keepPaths(child, rests) : undefined;
  };
  if (Array.isArray(value)) {
    const items = value.map(keepChild);
    return items.slice(0, items.findLastIndex((item) => item !== undefined) + 1).map((item) => item ?? null);
  }
  if (!isObject(value)) return value === null ? null : undefined;
  const kept = {};
  for (const [key, child] of Object.entries(value)) {
    const part = keepChild(child, key);
    if (part !== undefined) setOwn(kept, key, part);
  }
  return kept;
}

/**
 * A payload or a reading with only the values at `paths`, and the containers on the way to them. An item that is left
 * out before one that is kept becomes null. Open embedded JSON first: a string that a path only enters is left out.
 */
export function keepOnlyPaths(value: Json, paths: readonly Path[]): Json {
  return keepPaths(value, paths) ?? null;
}

/**
 * A message less the payload's values in any object that it quotes, as when a build throws an error with the whole
 * payload in it. A value that the message names outside such an object is what the message is about, and stays.
 */
export function dropQuotedValues(message: string, payload: Json): string {
  // From the first object to the end of the last, or to where the quote was cut short.
  return message.replace(/\{\s*\\*["']?[\w$@.-]+\\*["']?\s*[:=].*[}…]/s, (quoted) => {
    const values = [...walkValues(payload)]
      .flatMap(([, value]) => (typeof value === 'string' || isNumeric(value) ? [String(value)] : []))
      .filter((value) => value.length >= SHORTEST_PRIVATE_VALUE)
      .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
      .sort((a, b) => b.length - a.length);
    const withoutCutValue = quoted.replace(/[^"':[{]{1,200}…/g, '…');
    return values.reduce((text, value) => text.replaceAll(value, '…'), withoutCutValue);
  });
}
