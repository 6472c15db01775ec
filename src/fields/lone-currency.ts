// Converts a currency code that has no amount beside it, because the list of amounts is empty or an optional amount is
// absent. Any other currency is converted together with its amount.

import { findMatches } from '../json/access.js';
import { formatPath, overlaps } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Draft } from './draft.js';
import {
  countWildcards,
  type Field,
  getPlace,
  listContainerPaths,
  listPlacePaths,
  type Migration,
  Refusal,
} from './field.js';

/** Writes the currency into the draft, or says why the payload cannot be converted. */
export type CurrencyCopy = (payload: Json, draft: Draft) => Refusal | undefined;

/** Undefined if this field's currency needs no such handling. */
export function planCurrencyCopy(
  migration: Migration,
  field: Field,
  from: string,
  to: string,
): CurrencyCopy | undefined {
  const source = getPlace(field, from);
  const target = getPlace(field, to);
  const path = source?.currencyPath ?? target?.currencyPath;
  if (!source || !target || !path) return undefined;
  const depth = countWildcards(path);
  const list = listContainerPaths(source.path)[depth];
  if (!source.currencyPath) {
    if (!list || depth > countWildcards(target.path)) return undefined;
    return (payload, draft) => {
      for (const { keys, value } of findMatches(payload, list)) {
        if (typeof value === 'object' && value !== null) draft.setCurrency(target, keys, source.currency);
      }
      return undefined;
    };
  }
  if (!list && !field.optional) return undefined;
  const findCodes = (payload: Json): ReturnType<typeof findMatches> =>
    findMatches(payload, path).filter(({ value }) => typeof value === 'string');
  if (target.currencyPath) {
    if (countWildcards(target.currencyPath) !== depth) return undefined;
    return (payload, draft) => {
      for (const { keys, value } of findCodes(payload)) draft.setCurrency(target, keys, value as string);
      return undefined;
    };
  }
  const isCopiedByAnotherField = migration.fields.some((other) => {
    const after = getPlace(other, to);
    return after && !after.currency && listPlacePaths(getPlace(other, from)).some((used) => overlaps(used, path));
  });
  if (isCopiedByAnotherField) return undefined;
  return (payload) => {
    const other = findCodes(payload).find(({ value }) => `${value}`.toUpperCase() !== target.currency?.toUpperCase());
    if (!other) return undefined;
    const message = `${formatPath(path)} is ${other.value}, and the target can only say ${target.currency}`;
    return new Refusal('currency', message, field.name);
  };
}
