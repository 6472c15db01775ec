import { layoutOf } from '../fields/codecs/wall-clock.js';
import { type ClockLayout, containersOf, type Migration, type Place, schemaOf } from '../fields/field.js';
import { keyedLists, keyPathsOf } from '../fields/keyed.js';
import { matches } from '../json/access.js';
import { numberFromText } from '../json/decimal.js';
import type { Path } from '../json/path.js';
import { isNumeric, type Json, own } from '../json/value.js';
import { schemasAt } from '../schema/lookup.js';
import type { SchemaNode } from '../schema/schema.js';
import type { Scenario } from './project.js';

function learnLayouts(place: Place, samples: Json[]): void {
  const layouts = new Map<number, ClockLayout>();
  for (const layout of samples.flatMap((sample) => layoutOf(sample) ?? [])) {
    if (!layouts.has(layout.tail)) layouts.set(layout.tail, layout);
  }
  const longest = Math.max(...layouts.keys());
  if (layouts.size === 0) return;
  place.layouts = [...layouts.values()].sort((a, b) => a.tail - b.tail);
  place.step = longest === 0 ? 60 : numberFromText(`1e-${Math.max(0, longest - ':00.'.length)}`);
}

/** Notes on each place what no key declares, and only its version's given payloads or schema can show. */
export function learnSpellings(migration: Migration, scenarios: Scenario[]): void {
  const valuesAt = (version: string, path: Path): Json[] =>
    scenarios.flatMap(({ payloads }) =>
      matches(own(payloads, version) ?? null, path).flatMap(({ value }) =>
        value === undefined || value === null ? [] : [value],
      ),
    );
  const nodesAt = (version: string, path: Path): SchemaNode[] => {
    const schema = schemaOf(migration, version);
    return schema ? schemasAt(schema, path, 'sure') : [];
  };
  for (const field of migration.fields) {
    const places = Object.entries(field.at);
    for (const [version, place] of places) {
      if (place.unit === 'local' && !place.codec) {
        const own = [
          valuesAt(version, place.path),
          nodesAt(version, place.path).flatMap(({ examples }) => examples ?? []),
        ];
        const others = places.flatMap(([name, other]) => (other.unit === 'local' ? [valuesAt(name, other.path)] : []));
        learnLayouts(place, [...own, ...others].find((samples) => samples.some(layoutOf)) ?? []);
      }
      for (const [other, map] of places) {
        for (const path of keyPathsOf(place, map)) {
          const keys = valuesAt(version, path);
          const types = nodesAt(version, path).flatMap(({ type }) => type ?? []);
          place.keyIsNumber = keys.length > 0 ? keys.every(isNumeric) : types.length > 0 && !types.includes('string');
        }
        for (const { key, wildcard } of keyedLists(place, map)) {
          const entry = map.path.slice(0, (containersOf(map.path)[wildcard] as Path).length + 1);
          const isRequired = nodesAt(other, entry).some(({ required }) => required?.includes(key));
          map.repeatsKey ||= isRequired || valuesAt(other, [...entry, key]).length > 0;
        }
      }
    }
  }
}
