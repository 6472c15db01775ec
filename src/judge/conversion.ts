import { type Conversion, converter } from '../fields/convert.js';
import { placeOf, Refusal } from '../fields/field.js';
import { agreeAt, holdsOtherFields, keysHeld } from '../fields/read.js';
import { storedAt } from '../fields/stored.js';
import { isQuantity } from '../fields/units.js';
import { numberAt } from '../fields/value.js';
import { decimal } from '../json/decimal.js';
import { bind, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Adapter, Project } from '../project/project.js';
import type { RoutedCell } from './claims.js';

const converters = new WeakMap<Project, Map<string, (payload: Json) => Conversion>>();

function convert(project: Project, from: string, to: string, payload: Json, rounding: boolean): Conversion {
  const known = converters.get(project) ?? new Map();
  const key = `${rounding}\n${from}\n${to}`;
  if (!known.has(key))
    converters.set(project, known.set(key, converter(project, from, to, rounding ? 'rounded' : undefined)));
  return known.get(key)(payload);
}

export function adaptersOn(project: Project, route: readonly string[]): Adapter[] {
  return route.map((name) => project.adapters.find((adapter) => adapter.name === name) as Adapter);
}

/**
 * The built-in conversion of a payload for a cell's build, by way of the versions that its route passes through. Its
 * refusals are only those of fields: what else a schema wants is beyond what the fields can tell.
 */
export function conversionFor(
  { project, version: from, build, route }: RoutedCell,
  payload: Json,
  rounding: boolean = false,
): Pick<Conversion, 'payload' | 'refusals'> {
  const to = build.reads;
  let result: Pick<Conversion, 'payload' | 'refusals'> = { payload, refusals: [] };
  for (const hop of route.length > 0 ? adaptersOn(project, route) : from === to ? [] : [{ from, to }]) {
    const next = convert(project, hop.from, hop.to, result.payload, rounding);
    result = { payload: next.payload, refusals: next.refusals.filter(({ field }) => field !== null) };
    if (result.refusals.length > 0) break;
  }
  return result;
}

export interface Deviation {
  location: Location;
  exact: Json | undefined;
  written: Json | undefined;
}

/**
 * The first field value in which an adapter's output departs from the built-in conversion's. With `slack`, a number may
 * be one step away, as another way of rounding would put it.
 */
export function deviation(
  project: Project,
  version: string,
  exact: Json,
  output: Json,
  slack: boolean,
): Deviation | undefined {
  for (const field of project.fields) {
    const place = placeOf(field, version);
    if (!place || holdsOtherFields(project, field)) continue;
    for (const keys of keysHeld(exact, place)) {
      if (agreeAt(field, keys, { payload: exact, place }, { payload: output, place })) continue;
      const location = bind(place.path, keys);
      const found = { location, exact: storedAt(exact, place, keys), written: storedAt(output, place, keys) };
      if (!slack || !(isQuantity(place) || place.step)) return found;
      const [a, b] = [numberAt(found.exact ?? null, place), numberAt(found.written ?? null, place)];
      if (
        a instanceof Refusal ||
        b instanceof Refusal ||
        a
          .minus(b)
          .abs()
          .gt(decimal(place.step ?? 1))
      )
        return found;
    }
  }
  return undefined;
}
