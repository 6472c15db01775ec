// Writes one field into the payload that is being converted: its values, its currency, its default, or its absence.

import { findMatches, getChild, getValue, withoutPath } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { fillWildcards, formatPath, type Location, overlaps, type Path } from '../../base/json/path.js';
import { show } from '../../base/json/text.js';
import { copy, type Json } from '../../base/json/value.js';
import { canHoldKey, type Draft } from './draft.js';
import type { Conflict } from './dual.js';
import {
  countWildcards,
  type Field,
  getPlace,
  listContainerPaths,
  listPlacePaths,
  listValuePaths,
  type Migration,
  type Place,
  type PlacedValue,
  Refusal,
} from './field.js';
import { attachCurrency, findDefault, gatherValues, meansDefault } from './read.js';
import {
  convertAbsence,
  expandKeys,
  explainPlaceholder,
  formatPlace,
  isAbsent,
  isPlaceholder,
  readStored,
  splitIntoParts,
} from './stored.js';
import { convertValue } from './value.js';

/** Writes the currency into the draft, or says why the payload cannot be converted. */
type CurrencyCopy = (payload: Json, draft: Draft) => Refusal | undefined;

/**
 * Converts a currency code that has no amount beside it, because the list of amounts is empty or an optional amount is
 * absent. Any other currency is converted together with its amount. Undefined if this field's currency needs no such
 * handling.
 */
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

/** The plan for one field. It is made once, and used for every payload. */
export interface Move {
  field: Field;
  source: Place | undefined;
  /** The field's place in the version before the source. A payload may still have this legacy key. */
  old: Place | undefined;
  target: Place;
  /** The paths of other fields inside this one's value, relative to it. Those fields are moved separately. */
  innerPaths: Path[];
  /** True if no other field or currency is written at, inside or around the target. */
  isTargetExclusive: boolean;
  copyCurrency: CurrencyCopy | undefined;
}

/** The state of converting one payload. */
export interface ConversionState {
  payload: Json;
  from: string;
  draft: Draft;
  refusals: Refusal[];
  conflicts: Conflict[];
  lossy: string | undefined;
  /** A log of writes. It is kept only if some field is written at `[-1]`, which may be another field's item. */
  writes: { field: Field; location: Location; value: Json }[] | undefined;
}

/** Writes a converted value. If the target has one more wildcard than `keys`, every item of that list gets it. */
function storeValue(
  { draft, writes }: ConversionState,
  move: Move,
  keys: Location,
  value: Json,
  currency?: string,
): Refusal | undefined {
  const { field, target, innerPaths } = move;
  const items = expandKeys(draft.payload, target, keys);
  if (items.length === 0) {
    const list = formatPath(fillWildcards(listContainerPaths(target.path).at(-1) ?? [], keys));
    return new Refusal('items', `is ${show(value)}, but ${list} has no item to hold it`);
  }
  for (const item of items) {
    const itemValue =
      typeof value === 'object' ? copy(innerPaths.reduce<Json>((rest, path) => withoutPath(rest, path), value)) : value;
    draft.store(target, item, itemValue, true);
    if (writes) {
      for (const [location, part] of splitIntoParts(target, item, itemValue)) {
        if (part !== undefined && typeof part !== 'object') writes.push({ field, location, value: part });
      }
    }
    const refusal = draft.setCurrency(target, item, currency);
    if (refusal) return refusal;
  }
  return undefined;
}

/** Converts a value and writes it, or records a refusal. `from` and `at` say where it came from, for messages. */
function convertAndStore(
  state: ConversionState,
  move: Move,
  keys: Location,
  placed: PlacedValue | Refusal,
  from: Place,
  at: Location,
): void {
  const { draft, lossy } = state;
  const noteRounding = (rounded: Json): void => {
    const before = show((placed as PlacedValue).value);
    draft.losses.push(`${formatPlace(from, at)}: ${before} is rounded to ${show(rounded)} (${lossy})`);
  };
  const result =
    placed instanceof Refusal ? placed : convertValue(placed, move.target, lossy ? noteRounding : undefined);
  const refusal =
    result instanceof Refusal ? result : storeValue(state, move, keys, result, (placed as PlacedValue).currency);
  if (refusal)
    state.refusals.push(new Refusal(refusal.code, `${formatPlace(from, at)} ${refusal.message}`, move.field.name));
}

function describeAbsence(place: Place, value: Json | undefined, version: string): string {
  if (isPlaceholder(value, place)) return `has no value: ${explainPlaceholder(value, version)}`;
  return value === null ? 'is null' : 'is missing';
}

/** With `conflict: prefer-old`: the conflicts that the legacy key wins, by the keys of the value that it replaces. */
function findLegacyWins(
  { conflicts }: ConversionState,
  { field }: Move,
  wildcards: number,
): Map<string, Conflict> | undefined {
  if (field.conflict !== 'prefer-old' || conflicts.length === 0) return undefined;
  const own = conflicts.filter((conflict) => conflict.field.name === field.name);
  const keyOf = ({ keys, old }: Conflict): string =>
    JSON.stringify(old && keys.slice(0, Math.max(wildcards, countWildcards(old.place.path))));
  return new Map(own.map((conflict) => [keyOf(conflict), conflict]));
}

/**
 * Whether the container that both versions keep the field in is a missing list item, or a value of another type.
 * Writing a default or a placeholder there would invent the item, or overwrite that value.
 */
function lacksContainer(payload: Json, source: Place, target: Place, keys: Location): boolean {
  if (countWildcards(source.path) > keys.length) return false;
  const from = fillWildcards(source.path, keys);
  const to = fillWildcards(target.path, keys);
  let container: Json | undefined = payload;
  for (const [i, key] of from.entries()) {
    if (typeof key === typeof to[i] && !isAbsent(container) && !canHoldKey(container, key)) return true;
    if (key !== to[i] || i === from.length - 1) break;
    container = getChild(container, key);
    if (container === undefined && typeof key === 'number') return true;
  }
  return false;
}

/** Converts every value of a field that the source payload has at `source`. */
export function moveField(state: ConversionState, move: Move, source: Place): void {
  const { draft } = state;
  const { field, target } = move;
  const wildcards = Math.min(countWildcards(source.path), countWildcards(target.path));
  if (wildcards > 0)
    for (const path of listValuePaths(target)) draft.mirrorContainers(state.payload, source.path, path);
  const legacyWins = findLegacyWins(state, move, wildcards);
  const side = { payload: state.payload, place: source };
  for (const match of gatherValues(field, side, wildcards)) {
    const { keys } = match;
    const old = legacyWins?.get(JSON.stringify(keys))?.old;
    legacyWins?.delete(JSON.stringify(keys));
    const { payload, place } = old ?? side;
    const at = old ? keys : (match.at ?? keys);
    const value = old ? readStored(payload, place, keys) : match.value;
    if (match.refusal && !old) state.refusals.push(match.refusal);
    else if (!isAbsent(value, place))
      convertAndStore(state, move, keys, attachCurrency(payload, place, at, value as Json), place, at);
    else if (!field.optional && !field.default) {
      const message = `${formatPlace(place, at)} ${describeAbsence(place, value, state.from)}`;
      state.refusals.push(new Refusal('missing', message, field.name));
    } else if (keys.length < wildcards || lacksContainer(payload, place, target, keys)) continue;
    else if (meansDefault(field, place, value))
      convertAndStore(state, move, keys, findDefault(field, payload, place, at) as PlacedValue, place, at);
    else {
      const absent = convertAbsence(target, field, place, value);
      for (const item of expandKeys(draft.payload, target, keys))
        draft.store(target, item, copy(absent as Json), move.isTargetExclusive);
    }
  }
  // A conflict that is left has no single legacy value to use instead of the new one, so it is refused.
  if (legacyWins)
    for (const { message } of legacyWins.values()) state.refusals.push(new Refusal('conflict', message, field.name));
  if (state.refusals.length > 0 || state.conflicts.length > 0) return;
  const refusal = move.copyCurrency?.(state.payload, draft);
  if (refusal) state.refusals.push(refusal);
}

/** Writes the default or the placeholder of a field that only the target version has. Refuses if it needs a value. */
export function supplyField(state: ConversionState, move: Move): void {
  const { field, target } = move;
  const draft = state.draft.payload ?? null;
  for (const { keys, value } of findMatches(draft, target.path)) {
    const placed = findDefault(field, draft, target, keys);
    if (!placed && !field.optional) {
      state.refusals.push(new Refusal('missing', `${state.from} does not say ${formatPlace(target)}`, field.name));
      return;
    }
    if (keys.length < countWildcards(target.path)) continue;
    if (placed) convertAndStore(state, move, keys, placed, target, keys);
    else if (value === undefined) state.draft.store(target, keys, copy(target.absentAs?.[0] as Json));
  }
}

/** Refuses a result in which one field has overwritten another, as `[0]` and `[-1]` do in a list of one item. */
export function checkLastItems({ writes, draft, refusals }: ConversionState): void {
  const lost = writes?.find(({ location, value }) => !equal(getValue(draft.payload, location), value));
  if (!lost) return;
  const message = `${formatPath(lost.location)} cannot hold ${show(lost.value)}: another field needs that item`;
  refusals.push(new Refusal('items', message, lost.field.name));
}
