// Varies the scenarios' payloads by what the fields declare, so that a schema inferred from them allows more than those
// few payloads.

import { isRemovable } from '../checks/changes.js';
import { listEnumValues } from '../fields/codecs/members.js';
import { getPlace, type Migration, Refusal } from '../fields/field.js';
import { type FieldValue, listFieldValues } from '../fields/field-values.js';
import { listPresentKeys, readCurrency } from '../fields/read.js';
import { readStored } from '../fields/stored.js';
import { getCurrencyExponent, isQuantity } from '../fields/units.js';
import { readNumber, writeNumber } from '../fields/value.js';
import { inferTextPattern } from '../generate/infer.js';
import { getValue, withoutPath, withValue } from '../json/access.js';
import { fillWildcards, overlaps } from '../json/path.js';
import type { Json } from '../json/value.js';
import { listCurrenciesToTry } from './narrow.js';

/** Copies a payload once for each currency to try. */
export function inOtherCurrencies({ field, place, keys }: FieldValue, payload: Json, samples: readonly Json[]): Json[] {
  const { currencyPath } = place;
  if (!currencyPath || getValue(payload, fillWildcards(currencyPath, keys)) === undefined) return [];
  return listCurrenciesToTry(field, currencyPath, samples).map((code) =>
    withValue(payload, fillWildcards(currencyPath, keys), code),
  );
}

/** Whether a field may hold any text: it has no unit and no list of values, and its value has no known format. */
function isFreeText({ fields }: Migration, { field, place, value }: FieldValue): boolean {
  if (typeof value !== 'string' || inferTextPattern(value) !== undefined) return false;
  const isCurrency = fields.some(({ at }) =>
    Object.values(at).some(({ currencyPath }) => currencyPath && overlaps(currencyPath, place.path)),
  );
  return !isCurrency && Object.values(field.at).every((other) => !other.values && !isQuantity(other));
}

function listVariants(migration: Migration, target: FieldValue, payload: Json, samples: readonly Json[]): Json[] {
  const { field, place, keys, location, value } = target;
  const values: Json[] = [...(place.codec ? [] : listEnumValues(place)), ...(field.optional ? [null] : [])];
  if (isFreeText(migration, target)) values.push('any text');
  const number = place.unit === 'major' && value !== undefined ? readNumber(value, place) : undefined;
  const exponent = getCurrencyExponent(readCurrency(payload, place, keys) ?? '', place);
  if (number && !(number instanceof Refusal) && exponent)
    values.push(writeNumber(number.round(0).plus(`1e-${exponent}`), place) ?? (value as Json));
  return [
    ...values.map((other) => withValue(payload, location, other)),
    ...((field.optional || field.default) && isRemovable(target, payload) ? [withoutPath(payload, location)] : []),
    ...inOtherCurrencies(target, payload, samples),
  ];
}

/** Returns the samples, followed by their variants. */
export function widenSamples(migration: Migration, version: string, samples: readonly Json[]): Json[] {
  const variants = samples
    .slice(0, 20)
    .flatMap((payload) =>
      listFieldValues(migration, version, payload).flatMap((target) =>
        listVariants(migration, target, payload, samples),
      ),
    );
  return [...samples, ...variants];
}

/** Whether every amount of money in a payload is a whole number of its currency's minor units. */
export function isInWholeMinorUnits({ fields }: Migration, version: string, payload: Json): boolean {
  return fields.every((field) => {
    const place = getPlace(field, version);
    if (place?.unit !== 'major') return true;
    return listPresentKeys(payload, place).every((keys) => {
      const number = readNumber(readStored(payload, place, keys) as Json, place);
      const exponent = getCurrencyExponent(readCurrency(payload, place, keys) ?? '', place);
      return number instanceof Refusal || typeof exponent !== 'number' || number.round(exponent, 0).eq(number);
    });
  });
}
