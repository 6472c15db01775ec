// The exact conversion of a payload by the declared fields, and where an adapter's output departs from it.

import { type Conversion, createConverter } from '../fields/convert.js';
import { type Field, getPlace, type Place, Refusal } from '../fields/field.js';
import { containsOtherFields, listPresentKeys, readCurrency, valuesAgree } from '../fields/read.js';
import { readStored } from '../fields/stored.js';
import { isQuantity } from '../fields/units.js';
import { readNumber } from '../fields/value.js';
import { decimal } from '../json/decimal.js';
import { fillWildcards, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Adapter, Project } from '../project/project.js';
import type { RoutedCell } from './claims.js';

const converterCache = new WeakMap<Project, Map<string, (payload: Json) => Conversion>>();

function convert(project: Project, from: string, to: string, payload: Json, rounding: boolean): Conversion {
  const converters = converterCache.get(project) ?? new Map();
  const key = `${rounding}\n${from}\n${to}`;
  if (!converters.has(key)) {
    converters.set(key, createConverter(project, from, to, rounding ? 'rounded' : undefined));
    converterCache.set(project, converters);
  }
  return converters.get(key)(payload);
}

export function findAdapters(project: Project, route: readonly string[]): Adapter[] {
  return route.map((name) => project.adapters.find((adapter) => adapter.name === name) as Adapter);
}

/**
 * Converts a payload for a cell's build by the declared fields, through each version on the cell's route. It reports
 * only refusals of fields, since the fields cannot tell what else a schema wants.
 */
export function convertExactly(
  { project, version, build, route }: RoutedCell,
  payload: Json,
  rounding: boolean = false,
): Pick<Conversion, 'payload' | 'refusals'> {
  const direct = version === build.reads ? [] : [{ from: version, to: build.reads }];
  const hops = route.length > 0 ? findAdapters(project, route) : direct;
  let result: Pick<Conversion, 'payload' | 'refusals'> = { payload, refusals: [] };
  for (const hop of hops) {
    const next = convert(project, hop.from, hop.to, result.payload, rounding);
    result = { payload: next.payload, refusals: next.refusals.filter(({ field }) => field !== null) };
    if (result.refusals.length > 0) break;
  }
  return result;
}

/** A value that an adapter wrote differently from the exact conversion. */
export interface Deviation {
  field: Field;
  location: Location;
  exact: Json | undefined;
  written: Json | undefined;
  /** It is a number that is at most one step away, as another way of rounding would put it. */
  isRounding: boolean;
}

function isOneStepAway(place: Place, exact: Json | undefined, written: Json | undefined): boolean {
  if (!isQuantity(place) && !place.step) return false;
  const a = readNumber(exact ?? null, place);
  const b = readNumber(written ?? null, place);
  if (a instanceof Refusal || b instanceof Refusal) return false;
  const distance = a.minus(b).abs();
  return distance.lte(decimal(place.step ?? 1));
}

/** Lists the field values in which an adapter's `output` departs from the `exact` payload of the same version. */
export function listDeviations(project: Project, version: string, exact: Json, output: Json): Deviation[] {
  return project.fields.flatMap((field) => {
    const place = getPlace(field, version);
    if (!place || containsOtherFields(project, field)) return [];
    return listPresentKeys(exact, place).flatMap((keys): Deviation[] => {
      if (valuesAgree(field, keys, { payload: exact, place }, { payload: output, place })) return [];
      const values = { exact: readStored(exact, place, keys), written: readStored(output, place, keys) };
      const currencies = { exact: readCurrency(exact, place, keys), written: readCurrency(output, place, keys) };
      const isOtherCurrency = currencies.exact?.toUpperCase() !== currencies.written?.toUpperCase();
      if (place.currencyPath && isOtherCurrency && values.written !== undefined) {
        return [{ field, location: fillWildcards(place.currencyPath, keys), ...currencies, isRounding: false }];
      }
      const isRounding = isOneStepAway(place, values.exact, values.written);
      return [{ field, location: fillWildcards(place.path, keys), ...values, isRounding }];
    });
  });
}
