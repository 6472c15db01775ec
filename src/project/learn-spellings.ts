// Learns from the given payloads and the schemas what no key of a field declares: how a local time is laid out, and how
// the keys of a keyed list are written.

import { detectClockLayout } from '../fields/codecs/wall-clock.js';
import { type ClockLayout, getVersionSchema, listContainerPaths, type Migration, type Place } from '../fields/field.js';
import { keyedLists, listKeyPaths } from '../fields/keyed.js';
import { findMatches } from '../json/access.js';
import { numberFromText } from '../json/decimal.js';
import type { Path } from '../json/path.js';
import { getOwn, isNumeric, type Json } from '../json/value.js';
import { findSchemasAt } from '../schema/lookup.js';
import type { SchemaNode } from '../schema/schema.js';
import type { Scenario } from './project.js';

function setClockLayouts(place: Place, samples: Json[]): void {
  const layouts = new Map<number, ClockLayout>();
  for (const layout of samples.flatMap((sample) => detectClockLayout(sample) ?? [])) {
    if (!layouts.has(layout.tail)) layouts.set(layout.tail, layout);
  }
  if (layouts.size === 0) return;
  const longestTail = Math.max(...layouts.keys());
  place.layouts = [...layouts.values()].sort((a, b) => a.tail - b.tail);
  // The step is in seconds: a minute for `18:00`, 1 for `18:00:00`, 0.001 for `18:00:00.000`.
  place.step = longestTail === 0 ? 60 : numberFromText(`1e-${Math.max(0, longestTail - ':00.'.length)}`);
}

/** Writes what it learns into the fields' places. */
export function learnSpellings(migration: Migration, scenarios: Scenario[]): void {
  const listValues = (version: string, path: Path): Json[] =>
    scenarios.flatMap(({ payloads }) =>
      findMatches(getOwn(payloads, version) ?? null, path).flatMap(({ value }) =>
        value === undefined || value === null ? [] : [value],
      ),
    );
  const listSchemas = (version: string, path: Path): SchemaNode[] => {
    const schema = getVersionSchema(migration, version);
    return schema ? findSchemasAt(schema, path, 'sure') : [];
  };
  for (const field of migration.fields) {
    const places = Object.entries(field.at);
    for (const [version, place] of places) {
      if (place.unit === 'local' && !place.codec) {
        const ownSamples = [
          listValues(version, place.path),
          listSchemas(version, place.path).flatMap(({ examples }) => examples ?? []),
        ];
        const otherSamples = places.flatMap(([name, other]) =>
          other.unit === 'local' ? [listValues(name, other.path)] : [],
        );
        setClockLayouts(
          place,
          [...ownSamples, ...otherSamples].find((samples) => samples.some(detectClockLayout)) ?? [],
        );
      }
      for (const [other, map] of places) {
        for (const path of listKeyPaths(place, map)) {
          const keys = listValues(version, path);
          const types = listSchemas(version, path).flatMap(({ type }) => type ?? []);
          place.keyIsNumber = keys.length > 0 ? keys.every(isNumeric) : types.length > 0 && !types.includes('string');
        }
        for (const { key, wildcard } of keyedLists(place, map)) {
          const entry = map.path.slice(0, (listContainerPaths(map.path)[wildcard] as Path).length + 1);
          const isRequired = listSchemas(other, entry).some(({ required }) => required?.includes(key));
          map.repeatsKey ||= isRequired || listValues(other, [...entry, key]).length > 0;
        }
      }
    }
  }
}
