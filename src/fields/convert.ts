import { getAt, matches, without } from '../json/access.js';
import { bind, contains, formatPath, type Location, overlaps, type Path } from '../json/path.js';
import { show } from '../json/stringify.js';
import { copy, type Json } from '../json/value.js';
import { type Validator, validatorOf } from '../schema/validator.js';
import { isAbsent } from './absence.js';
import { Draft } from './draft.js';
import { type Conflict, dualOf } from './dual.js';
import {
  type Field,
  type Migration,
  type Place,
  pathsIn,
  pathsOf,
  placeOf,
  Refusal,
  schemaOf,
  wildcardsIn,
} from './field.js';
import { type CurrencyCarrier, loneCurrency } from './lone-currency.js';
import { heldDefault, hold, keysHeld, meansDefault } from './read.js';
import { stripper } from './strip.js';
import { convertValue, type Held } from './value.js';

export interface Conversion {
  /** Complete only if there are no refusals. It shares untouched parts with the source. */
  payload: Json;
  losses: string[];
  refusals: Refusal[];
}

/** What happens to one field. */
interface Move {
  field: Field;
  source: Place | undefined;
  /** The source version's previous spelling, which a dual payload carries. */
  old: Place | undefined;
  target: Place;
  /** Other fields' paths inside this one's value. They move on their own. */
  inner: Path[];
  wildcards: number;
  /** No other field or currency is written at, in or around its target. */
  alone: boolean;
  carryCurrency: CurrencyCarrier | undefined;
}

interface Work {
  payload: Json;
  draft: Draft;
  refusals: Refusal[];
  conflicts: Conflict[];
  lossy: string | undefined;
}

function write(work: Work, move: Move, keys: Location, held: Held | Refusal, from: Path): void {
  const { draft, lossy } = work;
  const noteRounding = (rounded: Json): void => {
    const before = show((held as Held).value);
    draft.losses.push(`${formatPath(bind(from, keys))}: ${before} is rounded to ${show(rounded)} (${lossy})`);
  };
  let result = held instanceof Refusal ? held : convertValue(held, move.target, lossy ? noteRounding : undefined);
  if (!(result instanceof Refusal)) {
    if (typeof result === 'object')
      result = copy(move.inner.reduce<Json>((value, path) => without(value, path), result));
    draft.set(bind(move.target.path, keys), result);
    result = draft.setCurrency(move.target, keys, (held as Held).currency) ?? result;
  }
  if (result instanceof Refusal) {
    work.refusals.push(new Refusal(result.code, `${formatPath(bind(from, keys))} ${result.message}`, move.field.name));
  }
}

function carry(work: Work, move: Move, source: Place): void {
  const { payload, draft } = work;
  const { field, target, wildcards } = move;
  if (wildcards > 0) draft.mirror(payload, source.path, target.path);
  for (const match of matches(payload, source.path)) {
    const { keys } = match;
    const oldWins =
      field.conflict === 'prefer-old' && work.conflicts.some((c) => c.field === field && `${c.keys}` === `${keys}`);
    const place = oldWins ? (move.old as Place) : source;
    const value = oldWins ? getAt(payload, bind(place.path, keys)) : match.value;
    if (!isAbsent(value)) write(work, move, keys, hold(payload, place, keys, value), place.path);
    else if (!field.optional && !field.default) {
      const where = formatPath(keys.length === wildcards ? bind(place.path, keys) : place.path);
      work.refusals.push(new Refusal('missing', `${where} is ${value === null ? 'null' : 'missing'}`, field.name));
    } else if (keys.length < wildcards) continue;
    else if (meansDefault(field, value))
      write(work, move, keys, heldDefault(field, payload, place, keys) as Held, place.path);
    else if (value === null) draft.set(bind(target.path, keys), null);
    else if (move.alone) draft.clear(bind(target.path, keys));
  }
  const settled = work.refusals.length > 0 || work.conflicts.length > 0;
  const refusal = settled ? undefined : move.carryCurrency?.(payload, draft);
  if (refusal) work.refusals.push(refusal);
}

/** A field that only the target has. */
function supply(work: Work, move: Move, from: string): void {
  const { field, target, wildcards } = move;
  const draft = work.draft.payload ?? null;
  for (const { keys } of matches(draft, target.path)) {
    const held = heldDefault(field, draft, target, keys);
    if (held && keys.length === wildcards) write(work, move, keys, held, target.path);
    else if (!held && !field.optional) {
      work.refusals.push(new Refusal('missing', `${from} does not say ${formatPath(target.path)}`, field.name));
      return;
    }
  }
}

/** Drops the carried keys that the target forbids, and turns any other complaint of its schema into a refusal. */
function conform(conversion: Conversion, validator: Validator, moves: Move[], to: string): void {
  const ownerOf = (location: Location, meets: typeof contains): Field | undefined =>
    moves.findLast(({ target }) => pathsOf(target).some((path) => meets(path, location)))?.field;
  for (;;) {
    const issues = validator.issues(conversion.payload);
    const forbidden = issues.filter(
      ({ code, location }) => code === 'undeclared-key' && !ownerOf(location, (path, key) => contains(key, path)),
    );
    if (forbidden.length === 0) {
      for (const { location, message } of issues) {
        const field = ownerOf(location, contains)?.name;
        conversion.refusals.push(new Refusal('schema', `${to} refuses the result: ${message}`, field));
      }
      return;
    }
    for (const { location } of forbidden) {
      conversion.payload = without(conversion.payload, location);
      conversion.losses.push(`${formatPath(location)} is dropped: ${to} forbids it`);
    }
  }
}

/** The built-in conversion between two versions. With `lossy`, the reason for it, it rounds what it must. */
export function converter(
  migration: Migration,
  from: string,
  to: string,
  lossy?: string,
): (payload: Json) => Conversion {
  const dual = dualOf(migration, from);
  const [sources, targets] = [pathsIn(migration, from), pathsIn(migration, to)];
  const moves = migration.fields
    .flatMap((field): Move[] => {
      const [source, target] = [placeOf(field, from), placeOf(field, to)];
      if (!target) return [];
      const inside = source ? sources.filter((p) => p.length > source.path.length && contains(source.path, p)) : [];
      const inner = inside.map((path) => path.slice(source?.path.length));
      const [old, wildcards] = [dual.aliasOf(field)?.old, wildcardsIn(target.path)];
      const carryCurrency = loneCurrency(migration, field, from, to);
      const alone = targets.filter((path) => overlaps(path, target.path)).length === 1;
      return [{ field, source, old, target, inner, wildcards, alone, carryCurrency }];
    })
    // A field that holds others is written before them, and one that is only supplied comes last.
    .sort((a, b) => Number(!a.source) - Number(!b.source) || a.target.path.length - b.target.path.length);
  const dropped = migration.fields.flatMap((field) => (placeOf(field, to) ? [] : (placeOf(field, from) ?? [])));
  const removals = migration.fields.flatMap((field) => {
    const [source, target] = [placeOf(field, from), placeOf(field, to)];
    if (!source) return [];
    const { path, currencyPath } = source;
    const shared =
      currencyPath && targets.some((other) => other.length === currencyPath.length && overlaps(other, currencyPath));
    return [{ path, movesTo: target?.path }, ...(currencyPath && !shared ? [{ path: currencyPath }] : [])];
  });
  const strip = stripper(removals, targets);
  const schema = schemaOf(migration, to);
  const validator = schema && validatorOf(schema);

  return (payload) => {
    const isDual = dual.isDual(payload);
    const conflicts = isDual ? dual.conflictsIn(payload) : [];
    const draft = new Draft(strip(isDual ? dual.withoutOldSpellings(payload) : payload));
    const work: Work = { payload, draft, refusals: [], conflicts, lossy };
    for (const { field, message } of conflicts) {
      if (!field.conflict?.startsWith('prefer')) work.refusals.push(new Refusal('conflict', message, field.name));
    }
    for (const move of moves) {
      const source =
        move.source ?? (isDual && move.old && keysHeld(payload, move.old).length > 0 ? move.old : undefined);
      if (source) carry(work, move, source);
      else supply(work, move, from);
    }
    for (const place of dropped) {
      if (keysHeld(payload, place).length > 0)
        draft.losses.push(`${formatPath(place.path)} is dropped: ${to} lacks it`);
    }
    const conversion = { payload: draft.payload ?? null, losses: draft.losses, refusals: work.refusals };
    if (validator && work.refusals.length === 0) conform(conversion, validator, moves, to);
    return conversion;
  };
}
