// Looks up a source's paths, such as `payloadPath`, in a record.

import { getChild } from '../json/access.js';
import { tryParseJson } from '../json/parse.js';
import type { Key, Path } from '../json/path.js';
import type { Json } from '../json/value.js';

/** The value at a path with no wildcards. The path may lead into JSON that is held inside a string. */
export function findValueAtPath(record: Json | undefined, path: Path, keepSpelling?: boolean): Json | undefined {
  let value = record;
  for (let i = 0; i < path.length; i++) {
    value = getChild(typeof value === 'string' ? tryParseJson(value, keepSpelling) : value, path[i] as Key);
  }
  return value;
}
