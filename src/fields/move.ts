import { childOf, getAt, matches, without } from '../json/access.js';
import { equal } from '../json/equal.js';
import { bind, formatPath, type Location, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import { copy, type Json } from '../json/value.js';
import { absenceAt, isAbsent, isPlaceholder, meansNoValue } from './absence.js';
import { type Draft, fits } from './draft.js';
import type { Conflict } from './dual.js';
import { containersOf, type Field, type Held, type Place, partsOf, Refusal, wildcardsIn } from './field.js';
import { gathered } from './gather.js';
import type { CurrencyCarrier } from './lone-currency.js';
import { heldDefault, hold, meansDefault } from './read.js';
import { formatPlace, keysWithin, spread, storedAt } from './stored.js';
import { convertValue } from './value.js';

/** What happens to one field. */
export interface Move {
  field: Field;
  source: Place | undefined;
  /** The source version's previous spelling, which a dual payload carries. */
  old: Place | undefined;
  target: Place;
  /** Other fields' paths inside this one's value. They move on their own. */
  inner: Path[];
  /** No other field or currency is written at, in or around its target. */
  alone: boolean;
  carryCurrency: CurrencyCarrier | undefined;
}

/** One payload being converted. */
export interface Work {
  payload: Json;
  from: string;
  draft: Draft;
  refusals: Refusal[];
  conflicts: Conflict[];
  lossy: string | undefined;
  /** Kept only where a field is written at `[-1]`, which may turn out to be another field's item. */
  written: { field: Field; location: Location; value: Json }[] | undefined;
}

/** Writes a value to each match that `keys` stand for. */
function store(
  { draft, written }: Work,
  move: Move,
  keys: Location,
  value: Json,
  currency?: string,
): Refusal | undefined {
  const { field, target, inner } = move;
  // Every replayed record comes here, and nearly all with one plain value for one key.
  if (typeof value !== 'object' && !written && wildcardsIn(target.path) === keys.length) {
    draft.set(bind(target.path, keys), value);
    return draft.setCurrency(target, keys, currency);
  }
  const items = keysWithin(draft.payload, target, keys);
  if (items.length === 0) {
    const list = formatPath(bind(containersOf(target.path).at(-1) ?? [], keys));
    return new Refusal('items', `is ${show(value)}, but ${list} has no item to hold it`);
  }
  for (const item of items) {
    const own =
      typeof value === 'object' ? copy(inner.reduce<Json>((rest, path) => without(rest, path), value)) : value;
    draft.store(target, item, own, true);
    for (const [location, part] of written ? spread(target, item, own) : []) {
      if (part !== undefined && typeof part !== 'object') written?.push({ field, location, value: part });
    }
    const refusal = draft.setCurrency(target, item, currency);
    if (refusal) return refusal;
  }
  return undefined;
}

/** `from` and `at` say where the value came from. */
function write(work: Work, move: Move, keys: Location, held: Held | Refusal, from: Place, at: Location): void {
  const { draft, lossy } = work;
  const noteRounding = (rounded: Json): void => {
    const before = show((held as Held).value);
    draft.losses.push(`${formatPlace(from, at)}: ${before} is rounded to ${show(rounded)} (${lossy})`);
  };
  const result = held instanceof Refusal ? held : convertValue(held, move.target, lossy ? noteRounding : undefined);
  const refusal = result instanceof Refusal ? result : store(work, move, keys, result, (held as Held).currency);
  if (refusal)
    work.refusals.push(new Refusal(refusal.code, `${formatPlace(from, at)} ${refusal.message}`, move.field.name));
}

function sayAbsent(place: Place, value: Json | undefined, version: string): string {
  if (isPlaceholder(value, place)) return `has no value: ${meansNoValue(value, version)}`;
  return value === null ? 'is null' : 'is missing';
}

/** The conflicts that the old spelling wins, by the keys of the value that each replaces. */
function wonByOld({ conflicts }: Work, { field }: Move, wildcards: number): Map<string, Conflict> | undefined {
  if (field.conflict !== 'prefer-old' || conflicts.length === 0) return undefined;
  const own = conflicts.filter((conflict) => conflict.field.name === field.name);
  const keyOf = ({ keys, old }: Conflict): string =>
    JSON.stringify(old && keys.slice(0, Math.max(wildcards, wildcardsIn(old.place.path))));
  return new Map(own.map((conflict) => [keyOf(conflict), conflict]));
}

/**
 * Whether a payload lacks what both versions keep the field in: it has no such item, or a value of another type. To
 * write a default or a placeholder there would make up the item, or replace the value.
 */
function lacksHolder(payload: Json, source: Place, target: Place, keys: Location): boolean {
  if (wildcardsIn(source.path) > keys.length) return false;
  const [from, to] = [bind(source.path, keys), bind(target.path, keys)];
  let holder: Json | undefined = payload;
  for (const [i, key] of from.entries()) {
    if (typeof key === typeof to[i] && !isAbsent(holder) && !fits(holder, key)) return true;
    if (key !== to[i] || i === from.length - 1) break;
    holder = childOf(holder, key);
    if (holder === undefined && typeof key === 'number') return true;
  }
  return false;
}

export function carry(work: Work, move: Move, source: Place): void {
  const { draft } = work;
  const { field, target } = move;
  const wildcards = Math.min(wildcardsIn(source.path), wildcardsIn(target.path));
  if (wildcards > 0) for (const path of partsOf(target)) draft.mirror(work.payload, source.path, path);
  const won = wonByOld(work, move, wildcards);
  const side = { payload: work.payload, place: source };
  for (const match of gathered(field, side, wildcards)) {
    const { keys } = match;
    const old = won?.get(JSON.stringify(keys))?.old;
    won?.delete(JSON.stringify(keys));
    const { payload, place } = old ?? side;
    const at = old ? keys : (match.at ?? keys);
    const value = old ? storedAt(payload, place, keys) : match.value;
    if (match.refusal && !old) work.refusals.push(match.refusal);
    else if (!isAbsent(value, place)) write(work, move, keys, hold(payload, place, at, value as Json), place, at);
    else if (!field.optional && !field.default) {
      const message = `${formatPlace(place, at)} ${sayAbsent(place, value, work.from)}`;
      work.refusals.push(new Refusal('missing', message, field.name));
    } else if (keys.length < wildcards || lacksHolder(payload, place, target, keys)) continue;
    else if (meansDefault(field, place, value))
      write(work, move, keys, heldDefault(field, payload, place, at) as Held, place, at);
    else {
      const absent = absenceAt(target, field, place, value);
      for (const item of keysWithin(draft.payload, target, keys))
        draft.store(target, item, copy(absent as Json), move.alone);
    }
  }
  // Where the old spelling has no one value to put in the new one's place, it cannot win.
  if (won) for (const { message } of won.values()) work.refusals.push(new Refusal('conflict', message, field.name));
  const settled = work.refusals.length > 0 || work.conflicts.length > 0;
  const refusal = settled ? undefined : move.carryCurrency?.(work.payload, draft);
  if (refusal) work.refusals.push(refusal);
}

/** A field that only the target has. */
export function supply(work: Work, move: Move): void {
  const { field, target } = move;
  const draft = work.draft.payload ?? null;
  for (const { keys, value } of matches(draft, target.path)) {
    const held = heldDefault(field, draft, target, keys);
    if (!held && !field.optional) {
      work.refusals.push(new Refusal('missing', `${work.from} does not say ${formatPlace(target)}`, field.name));
      return;
    }
    if (keys.length < wildcardsIn(target.path)) continue;
    if (held) write(work, move, keys, held, target, keys);
    else if (value === undefined) work.draft.store(target, keys, copy(target.absentAs?.[0] as Json));
  }
}

/** Refuses a result in which one field has taken another's item, as `[0]` and `[-1]` may. */
export function checkLastItems({ written, draft, refusals }: Work): void {
  const lost = written?.find(({ location, value }) => !equal(getAt(draft.payload, location), value));
  if (!lost) return;
  const message = `${formatPath(lost.location)} cannot hold ${show(lost.value)}: another field needs that item`;
  refusals.push(new Refusal('items', message, lost.field.name));
}
