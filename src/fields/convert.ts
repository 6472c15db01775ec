import { without } from '../json/access.js';
import { contains, EVERY_ITEM, formatPath, type Location, overlaps } from '../json/path.js';
import type { Json } from '../json/value.js';
import { type Validator, validatorOf } from '../schema/validator.js';
import { Draft } from './draft.js';
import { dualOf } from './dual.js';
import { embeddedIssues, hasEmbedded } from './embedded.js';
import {
  containersOf,
  type Field,
  type Migration,
  type Place,
  partsOf,
  pathsIn,
  pathsOf,
  placeOf,
  Refusal,
  schemaOf,
  wildcardsIn,
} from './field.js';
import { asLists, asMaps } from './keyed.js';
import { loneCurrency } from './lone-currency.js';
import { carry, checkLastItems, type Move, supply, type Work } from './move.js';
import { keysHeld } from './read.js';
import { formatPlace } from './stored.js';
import { type Removal, stripper } from './strip.js';
import { renamedIn, withMaps } from './with-maps.js';

export interface Conversion {
  /** Complete only if there are no refusals. It shares untouched parts with the source. */
  payload: Json;
  losses: string[];
  refusals: Refusal[];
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

/** One that is written to every item waits for the others to make the list, and one that is only supplied comes last. */
function turnOf({ source, target }: Move): number {
  return !source ? 2 : Number(wildcardsIn(target.path) > wildcardsIn(source.path));
}

function movesOf(migration: Migration, from: string, to: string, oldOf: (field: Field) => Place | undefined): Move[] {
  const sources = pathsIn(migration, from);
  return (
    migration.fields
      .flatMap((field): Move[] => {
        const [source, target] = [placeOf(field, from), placeOf(field, to)];
        if (!target) return [];
        const inside = source ? sources.filter((p) => p.length > source.path.length && contains(source.path, p)) : [];
        const inner = source?.codec || target.codec ? [] : inside.map((path) => path.slice(source?.path.length));
        const carryCurrency = loneCurrency(migration, field, from, to);
        // What only takes a field's entries along goes by its name, and writes no value of it.
        const others = migration.fields.filter(({ name }) => name !== field.name);
        const taken = [...pathsOf(target), ...pathsIn({ ...migration, fields: others }, to)];
        const alone = taken.filter((path) => overlaps(path, target.path)).length === 1;
        return [{ field, source, old: oldOf(field), target, inner, alone, carryCurrency }];
      })
      // A field that holds others is written before them.
      .sort((a, b) => turnOf(a) - turnOf(b) || a.target.path.length - b.target.path.length)
  );
}

/** The function that takes the source's fields out of a payload, and leaves what is carried. */
function stripperOf(migration: Migration, from: string, to: string): ReturnType<typeof stripper> {
  const [sources, targets] = [pathsIn(migration, from), pathsIn(migration, to)];
  const kept = [...targets];
  const removals = migration.fields.flatMap((field): Removal[] => {
    const [source, target] = [placeOf(field, from), placeOf(field, to)];
    if (!source) return [];
    const { currencyPath } = source;
    const shared =
      currencyPath && targets.some((other) => other.length === currencyPath.length && overlaps(other, currencyPath));
    // A list that only lends its items to this field is the target's too.
    const list = target && containersOf(source.path)[wildcardsIn(target.path)];
    if (list && sources.every((path) => !contains(list, path) || pathsOf(source).includes(path)))
      kept.push([...list, EVERY_ITEM]);
    // A position is held only for a key that is sure to be written.
    const movesTo = source.absentAs || source.paths || target?.paths ? undefined : target?.path;
    return [
      ...partsOf(source).map((path) => ({ path, movesTo })),
      ...(currencyPath && !shared ? [{ path: currencyPath }] : []),
    ];
  });
  return stripper(removals, kept);
}

/** The built-in conversion between two versions, of an opened payload. With `lossy`, the reason for it, it rounds what it must. */
export function converter(
  declared: Migration,
  from: string,
  to: string,
  lossy?: string,
): (payload: Json) => Conversion {
  const dual = dualOf(declared, from);
  const { migration, sourceLists, targetLists } = withMaps(declared, from, to);
  const oldOf = ({ name }: Field): Place | undefined => dual.aliases.find(({ field }) => field.name === name)?.old;
  const moves = movesOf(migration, from, to, oldOf);
  const dropped = migration.fields.flatMap((field) => (placeOf(field, to) ? [] : (placeOf(field, from) ?? [])));
  const strip = stripperOf(migration, from, to);
  const schema = schemaOf(migration, to);
  const validator = schema && validatorOf(schema);
  const embeds = hasEmbedded(declared, from) || hasEmbedded(declared, to);
  const renaming = migration.fields.slice(0, declared.fields.length).flatMap((field) => {
    const [source, target] = [placeOf(field, from), placeOf(field, to)];
    return source && target && renamedIn(source.path, target.path).length > 0 ? [{ field, target }] : [];
  });
  const writesLast = moves.some(({ target }) => partsOf(target).flat().includes(-1));

  return (given) => {
    const isDual = dual.isDual(given);
    const conflicts = isDual ? dual.conflictsIn(given) : [];
    const unopened = embeds ? embeddedIssues(declared, from, given)[0] : undefined;
    const payload = unopened ? new Refusal('embedded', unopened.message) : asMaps(given, sourceLists);
    if (payload instanceof Refusal) return { payload: given, losses: [], refusals: [payload] };
    const draft = new Draft(strip(isDual ? (asMaps(dual.withoutOldSpellings(given), sourceLists) as Json) : payload));
    const work: Work = { payload, from, draft, refusals: [], conflicts, lossy, written: writesLast ? [] : undefined };
    for (const { field, message } of conflicts) {
      if (!field.conflict?.startsWith('prefer')) work.refusals.push(new Refusal('conflict', message, field.name));
    }
    for (const { field, target } of renaming) {
      const [stray] = keysHeld(draft.payload ?? null, target);
      const message =
        stray && `${formatPlace(target, stray)} is no part of ${field.name}, but ${to} would read it as one`;
      if (message) work.refusals.push(new Refusal('key', message, field.name));
    }
    for (const move of moves) {
      const source =
        move.source ?? (isDual && move.old && keysHeld(payload, move.old).length > 0 ? move.old : undefined);
      if (source) carry(work, move, source);
      else supply(work, move);
    }
    checkLastItems(work);
    for (const place of dropped) {
      if (keysHeld(payload, place).length > 0)
        draft.losses.push(`${formatPath(place.path)} is dropped: ${to} lacks it`);
    }
    const conversion = { payload: draft.payload ?? null, losses: draft.losses, refusals: work.refusals };
    const listed = asLists(conversion.payload, targetLists);
    if (listed instanceof Refusal) work.refusals.push(listed);
    else conversion.payload = listed;
    const misfit = embeds ? embeddedIssues(declared, to, conversion.payload)[0] : undefined;
    if (misfit) work.refusals.push(new Refusal('embedded', misfit.message));
    if (validator && work.refusals.length === 0) conform(conversion, validator, moves, to);
    return conversion;
  };
}
