// Warns of schemas that allow undeclared keys. An adapter could invent a key there, and nothing would notice.

import { walkValues, withValue } from '../json/access.js';
import { formatPath, indexesToWildcards } from '../json/path.js';
import { getOwn, isObject } from '../json/value.js';
import { formatList } from '../problems/words.js';
import type { Project } from '../project/project.js';
import { isMapAt } from '../schema/lookup.js';
import { getValidator } from '../schema/validator.js';

const INVENTED_KEY = 'anInventedKey';

/** A warning for each version that would let a made-up key into an object of a scenario's payload. */
export function warnOfOpenSchemas({ versions, scenarios }: Project): string[] {
  return versions.flatMap(({ name, schema }) => {
    if (!schema) return [`${name} has no schema, so it admits invented keys`];
    const allowsKeyByPath = new Map<string, boolean>();
    for (const payload of scenarios.map(({ payloads }) => getOwn(payloads, name) ?? null)) {
      for (const [location, value] of walkValues(payload)) {
        const place = formatPath(indexesToWildcards(location));
        if (!isObject(value) || allowsKeyByPath.has(place) || isMapAt(schema, location)) continue;
        allowsKeyByPath.set(place, getValidator(schema).accepts(withValue(payload, [...location, INVENTED_KEY], 1)));
      }
    }
    const places = [...allowsKeyByPath]
      .filter(([, open]) => open)
      .map(([place]) => (place === '$' ? 'the root' : place));
    if (places.length === 0) return [];
    return [
      `the schema of ${name} admits invented keys in ${formatList(places, 'and', 5)}: set additionalProperties to false`,
    ];
  });
}
