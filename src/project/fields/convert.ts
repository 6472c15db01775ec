// The built-in conversion of a payload from one version to another. It takes the source's fields out, keeps all other
// keys as they are, writes each field at its target, and checks the result against the target's schema.

import { withoutPath } from '../../base/json/access.js';
import { contains, EVERY_ITEM, formatPath, type Location, overlaps } from '../../base/json/path.js';
import type { Json } from '../../base/json/value.js';
import { getValidator, type Validator } from '../../schema/validator.js';
import { createStripper, Draft, type Removal } from './draft.js';
import { type Alias, getDualPhase } from './dual.js';
import { embeddedIssues, hasEmbedded } from './embedded.js';
import {
  countWildcards,
  type Field,
  getPlace,
  getVersionSchema,
  listContainerPaths,
  listPlacePaths,
  listValuePaths,
  listVersionPaths,
  type Migration,
  Refusal,
} from './field.js';
import { convertListsToMaps, convertMapsToLists, findRenamedWildcards, planMapConversion } from './keyed.js';
import { type ConversionState, checkLastItems, type Move, moveField, planCurrencyCopy, supplyField } from './move.js';
import { isPresent, listPresentKeys } from './read.js';
import { formatPlace } from './stored.js';

export interface Conversion {
  /** Complete only if there are no refusals. It shares untouched parts with the source. */
  payload: Json;
  losses: string[];
  refusals: Refusal[];
}

/** Drops the keys that belong to no field and that the target forbids. Any other schema issue becomes a refusal. */
function applyTargetSchema(conversion: Conversion, validator: Validator, moves: Move[], to: string): void {
  const findOwner = (location: Location, matchesPath: typeof contains): Field | undefined =>
    moves.findLast(({ target }) => listPlacePaths(target).some((path) => matchesPath(path, location)))?.field;
  for (;;) {
    const issues = validator.issues(conversion.payload);
    const forbidden = issues.filter(
      ({ code, location }) => code === 'undeclared-key' && !findOwner(location, (path, key) => contains(key, path)),
    );
    if (forbidden.length === 0) {
      for (const { location, message } of issues) {
        const field = findOwner(location, contains)?.name;
        conversion.refusals.push(new Refusal('schema', `${to} refuses the result: ${message}`, field));
      }
      return;
    }
    for (const { location } of forbidden) {
      conversion.payload = withoutPath(conversion.payload, location);
      conversion.losses.push(`${formatPath(location)} is dropped: ${to} forbids it`);
    }
  }
}

/** A field that is copied to every item waits until others have made the list. One that the source lacks comes last. */
function writeOrder({ source, target }: Move): number {
  if (!source) return 2;
  return countWildcards(target.path) > countWildcards(source.path) ? 1 : 0;
}

function planMoves(migration: Migration, from: string, to: string, aliases: Alias[]): Move[] {
  const sources = listVersionPaths(migration, from);
  const moves = migration.fields.flatMap((field): Move[] => {
    const source = getPlace(field, from);
    const target = getPlace(field, to);
    if (!target) return [];
    const old = aliases.find((alias) => alias.field.name === field.name)?.old;
    const inside = source ? sources.filter((p) => p.length > source.path.length && contains(source.path, p)) : [];
    const innerPaths = source?.codec || target.codec ? [] : inside.map((path) => path.slice(source?.path.length));
    const copyCurrency = planCurrencyCopy(migration, field, from, to);
    // Fields are compared by name, to leave out the extra field that only moves this one's container.
    const others = migration.fields.filter(({ name }) => name !== field.name);
    const taken = [...listPlacePaths(target), ...listVersionPaths({ ...migration, fields: others }, to)];
    const isTargetExclusive = taken.filter((path) => overlaps(path, target.path)).length === 1;
    return [{ field, source, old, target, innerPaths, isTargetExclusive, copyCurrency }];
  });
  // A field that contains others is written before them.
  return moves.sort((a, b) => writeOrder(a) - writeOrder(b) || a.target.path.length - b.target.path.length);
}

/** Returns the function that takes the source's fields out of a payload, and leaves the other keys. */
function planRemovals(migration: Migration, from: string, to: string): ReturnType<typeof createStripper> {
  const sources = listVersionPaths(migration, from);
  const targets = listVersionPaths(migration, to);
  const kept = [...targets];
  const removals = migration.fields.flatMap((field): Removal[] => {
    const source = getPlace(field, from);
    const target = getPlace(field, to);
    if (!source) return [];
    const { currencyPath } = source;
    const targetUsesCurrencyPath =
      currencyPath && targets.some((other) => other.length === currencyPath.length && overlaps(other, currencyPath));
    // If the field moves out of a list's items and no other field uses that list, the list itself stays.
    const list = target && listContainerPaths(source.path)[countWildcards(target.path)];
    if (list && sources.every((path) => !contains(list, path) || listPlacePaths(source).includes(path)))
      kept.push([...list, EVERY_ITEM]);
    // A renamed key keeps its position in the object only if it is sure to be written.
    const movesTo = source.absentAs || source.paths || target?.paths ? undefined : target?.path;
    return [
      ...listValuePaths(source).map((path) => ({ path, movesTo })),
      ...(currencyPath && !targetUsesCurrencyPath ? [{ path: currencyPath }] : []),
    ];
  });
  return createStripper(removals, kept);
}

/**
 * Returns the function that converts payloads whose embedded JSON is already parsed. It refuses to round a value unless
 * `lossy`, the user's reason for allowing that, is given.
 */
export function createConverter(
  declared: Migration,
  from: string,
  to: string,
  lossy?: string,
): (payload: Json) => Conversion {
  const dual = getDualPhase(declared, from);
  const { migration, sourceLists, targetLists } = planMapConversion(declared, from, to);
  const moves = planMoves(migration, from, to, dual.aliases);
  const dropped = migration.fields.flatMap((field) => (getPlace(field, to) ? [] : (getPlace(field, from) ?? [])));
  const strip = planRemovals(migration, from, to);
  const schema = getVersionSchema(migration, to);
  const validator = schema && getValidator(schema);
  const usesEmbedded = hasEmbedded(declared, from) || hasEmbedded(declared, to);
  const fieldsWithRenamedKeys = migration.fields.slice(0, declared.fields.length).flatMap((field) => {
    const source = getPlace(field, from);
    const target = getPlace(field, to);
    return source && target && findRenamedWildcards(source.path, target.path).length > 0 ? [{ field, target }] : [];
  });
  const writesLastItem = moves.some(({ target }) => listValuePaths(target).flat().includes(-1));

  return (given) => {
    const isDual = dual.hasLegacyKeys(given);
    const conflicts = isDual ? dual.findConflicts(given) : [];
    const unopened = usesEmbedded ? embeddedIssues(declared, from, given)[0] : undefined;
    const payload = unopened ? new Refusal('embedded', unopened.message) : convertListsToMaps(given, sourceLists);
    if (payload instanceof Refusal) return { payload: given, losses: [], refusals: [payload] };
    const draft = new Draft(
      strip(isDual ? (convertListsToMaps(dual.removeLegacyKeys(given), sourceLists) as Json) : payload),
    );
    const state: ConversionState = {
      payload,
      from,
      draft,
      refusals: [],
      conflicts,
      lossy,
      writes: writesLastItem ? [] : undefined,
    };
    for (const { field, message } of conflicts) {
      if (!field.conflict?.startsWith('prefer')) state.refusals.push(new Refusal('conflict', message, field.name));
    }
    for (const { field, target } of fieldsWithRenamedKeys) {
      const [stray] = listPresentKeys(draft.payload ?? null, target);
      if (!stray) continue;
      const message = `${formatPlace(target, stray)} is no part of ${field.name}, but ${to} would read it as one`;
      state.refusals.push(new Refusal('key', message, field.name));
    }
    for (const move of moves) {
      const source = move.source ?? (isDual && move.old && isPresent(payload, move.old) ? move.old : undefined);
      if (source) moveField(state, move, source);
      else supplyField(state, move);
    }
    checkLastItems(state);
    for (const place of dropped) {
      if (isPresent(payload, place)) draft.losses.push(`${formatPath(place.path)} is dropped: ${to} lacks it`);
    }
    const conversion = { payload: draft.payload ?? null, losses: draft.losses, refusals: state.refusals };
    const listed = convertMapsToLists(conversion.payload, targetLists);
    if (listed instanceof Refusal) state.refusals.push(listed);
    else conversion.payload = listed;
    const embeddedIssue = usesEmbedded ? embeddedIssues(declared, to, conversion.payload)[0] : undefined;
    if (embeddedIssue) state.refusals.push(new Refusal('embedded', embeddedIssue.message));
    if (validator && state.refusals.length === 0) applyTargetSchema(conversion, validator, moves, to);
    return conversion;
  };
}
