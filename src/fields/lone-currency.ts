import { matches } from '../json/access.js';
import { formatPath, overlaps } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { Draft } from './draft.js';
import { containersOf, type Field, type Migration, pathsOf, placeOf, Refusal, wildcardsIn } from './field.js';

/** Writes into the draft, or says why the payload cannot be converted. */
export type CurrencyCarrier = (payload: Json, draft: Draft) => Refusal | undefined;

/**
 * A currency usually travels with its amount, but it also stands beside an empty list, or an optional amount that is
 * absent. Undefined if this field's never can.
 */
export function loneCurrency(
  migration: Migration,
  field: Field,
  from: string,
  to: string,
): CurrencyCarrier | undefined {
  const [source, target] = [placeOf(field, from), placeOf(field, to)];
  const path = source?.currencyPath ?? target?.currencyPath;
  if (!source || !target || !path) return undefined;
  const depth = wildcardsIn(path);
  const list = containersOf(source.path)[depth];
  if (!source.currencyPath) {
    if (!list || depth > wildcardsIn(target.path)) return undefined;
    return (payload, draft) => {
      for (const { keys, value } of matches(payload, list)) {
        if (typeof value === 'object' && value !== null) draft.setCurrency(target, keys, source.currency);
      }
      return undefined;
    };
  }
  if (!list && !field.optional) return undefined;
  const codesIn = (payload: Json): ReturnType<typeof matches> =>
    matches(payload, path).filter(({ value }) => typeof value === 'string');
  if (target.currencyPath) {
    if (wildcardsIn(target.currencyPath) !== depth) return undefined;
    return (payload, draft) => {
      for (const { keys, value } of codesIn(payload)) draft.setCurrency(target, keys, value as string);
      return undefined;
    };
  }
  const travelsWithAnother = migration.fields.some((other) => {
    const [before, after] = [placeOf(other, from), placeOf(other, to)];
    return after && !after.currency && pathsOf(before).some((held) => overlaps(held, path));
  });
  if (travelsWithAnother) return undefined;
  return (payload) => {
    const other = codesIn(payload).find(({ value }) => `${value}`.toUpperCase() !== target.currency?.toUpperCase());
    const message = other && `${formatPath(path)} is ${other.value}, and the target can only say ${target.currency}`;
    return message === undefined ? undefined : new Refusal('currency', message, field.name);
  };
}
