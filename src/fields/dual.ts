// The dual phase of a migration, in which a payload has an older version's keys ("legacy keys") beside its own. This
// file adds those keys, removes them, and finds the fields whose two values disagree.

import { memoize } from '../json/memoize.js';
import { canCoexist, EVERY_ITEM, type Location, type Path } from '../json/path.js';
import { showApart } from '../json/stringify.js';
import { copy, type Json } from '../json/value.js';
import { convertAbsence, isAbsent, isPlaceholder } from './absence.js';
import { Draft } from './draft.js';
import { canStandBeside } from './embedded.js';
import {
  containersOf,
  type Field,
  type Migration,
  type Place,
  partsOf,
  pathsIn,
  pathsOf,
  placeOf,
  previousOf,
  Refusal,
  wildcardsIn,
} from './field.js';
import { gatherValues } from './gather.js';
import { asMaps, convertMapsToLists, convertPlaceToMaps, keyedLists, keyPathsOf, paired } from './keyed.js';
import { findDifference, hold, holdsOtherFields, isHeld, keysHeld, type Side } from './read.js';
import { formatPlace, keysWithin, storedAt } from './stored.js';
import { createStripper } from './strip.js';
import { convertValue } from './value.js';

/** A field whose legacy key can be in a payload beside the version's own keys. */
export interface Alias {
  field: Field;
  old: Place;
  /** Undefined if the version has dropped the field. */
  now: Place | undefined;
}

export interface Conflict {
  field: Field;
  keys: Location;
  message: string;
  /** The legacy side, to which `keys` refer. Undefined if it cannot be read at all. */
  old?: Side;
}

/** Writes each of a field's values at its old place too. It skips values that the old place cannot hold. */
function writeLegacyValues(draft: Draft, field: Field, from: Side, old: Place): void {
  const { payload, place } = from;
  const sharedWildcards = Math.min(wildcardsIn(place.path), wildcardsIn(old.path));
  for (const path of partsOf(old)) draft.mirrorContainers(payload, place.path, path);
  for (const { keys, at = keys, value, refusal } of gatherValues(field, from, sharedWildcards)) {
    if (refusal || keys.length < sharedWildcards) continue;
    const held = isAbsent(value, place) ? undefined : hold(payload, place, at, value as Json);
    if (held instanceof Refusal) continue;
    const written = held ? convertValue(held, old) : convertAbsence(old, field, place, value);
    if (written === undefined || written instanceof Refusal) continue;
    for (const item of keysWithin(draft.payload, old, keys)) {
      if (!draft.setCurrency(old, item, held?.currency)) draft.store(old, item, copy(written));
    }
  }
}

/** The same for a field that is a list in one version and a map in the other. It writes nothing if a key is invalid. */
function writeKeyedLegacyValues(draft: Draft, { field, old }: Alias, from: Side): void {
  const sources = keyedLists(from.place, old);
  const targets = keyedLists(old, from.place);
  const payload = asMaps(from.payload, sources);
  const start = asMaps(copy(draft.payload as Json), targets);
  if (payload instanceof Refusal || start instanceof Refusal) return;
  const trial = new Draft(start);
  const place = convertPlaceToMaps(from.place, sources);
  writeLegacyValues(trial, field, { payload, place }, convertPlaceToMaps(old, targets));
  const result = convertMapsToLists(trial.payload as Json, targets);
  if (!(result instanceof Refusal)) draft.payload = result;
}

/** The dual phase of one version with one older version. */
export class Dual {
  readonly aliases: Alias[];
  /** The paths that only legacy keys use. */
  readonly oldPaths: Path[];
  private readonly comparableAliases: Alias[];
  private readonly strip: (payload: Json) => Json | undefined;

  constructor(migration: Migration, version: string, older: string | undefined) {
    const taken = pathsIn(migration, version);
    const isFree = (path: Path): boolean => taken.every((other) => canCoexist(path, other));
    const aliases = migration.fields.flatMap((field): Alias[] => {
      const old = older === undefined ? undefined : placeOf(field, older);
      const canKeep = (path: Path): boolean =>
        isFree(path) && canStandBeside(migration, version, older as string, path);
      return old && partsOf(old).every(canKeep) ? [{ field, old, now: placeOf(field, version) }] : [];
    });
    this.aliases = aliases.sort((a, b) => a.old.path.length - b.old.path.length);
    this.oldPaths = this.aliases
      .flatMap(({ old, now }) => [...pathsOf(old), ...(now ? keyPathsOf(old, now) : [])])
      .filter(isFree);
    this.comparableAliases = this.aliases.filter(({ field, now }) => now && !holdsOtherFields(migration, field));
    // If a legacy key is in each item of a list, and the new key is not, removing it must leave the list in place.
    const lists = this.aliases.flatMap(({ old, now }) =>
      now ? containersOf(old.path).slice(wildcardsIn(now.path)) : [],
    );
    this.strip = createStripper(
      this.oldPaths.map((path) => ({ path })),
      [...taken, ...lists.map((list) => [...list, EVERY_ITEM])],
    );
  }

  aliasOf(field: Field): Alias | undefined {
    return this.aliases.find((alias) => alias.field === field);
  }

  /** Whether the payload has any legacy key. */
  isDual(payload: Json): boolean {
    return this.aliases.some(({ old }) => isHeld(payload, old));
  }

  withoutOldSpellings(payload: Json): Json {
    return this.isDual(payload) ? (this.strip(payload) ?? payload) : payload;
  }

  /**
   * Adds each legacy key that is missing and can hold its value. A field that the version has dropped takes its value
   * from `older`, the same scenario's payload in the older version.
   */
  withOldSpellings(payload: Json, older?: Json): Json {
    if (this.aliases.length === 0) return payload;
    const draft = new Draft(copy(payload));
    for (const alias of this.aliases) {
      const { field, old, now } = alias;
      const source = now ? payload : older;
      const place = now ?? old;
      if (source === undefined || isHeld(payload, old)) continue;
      if (now && (old.keyedBy ?? now.keyedBy) !== undefined)
        writeKeyedLegacyValues(draft, alias, { payload: source, place });
      else writeLegacyValues(draft, field, { payload: source, place }, old);
    }
    return draft.payload as Json;
  }

  /** The values whose legacy key and new key disagree. */
  conflictsIn(payload: Json, only?: Field): Conflict[] {
    const conflicts: Conflict[] = [];
    for (const alias of this.comparableAliases) {
      if (only && alias.field !== only) continue;
      const { field } = alias;
      const sides = paired({ payload, place: alias.old }, { payload, place: alias.now as Place });
      if (sides instanceof Refusal) {
        if (isHeld(payload, alias.old)) conflicts.push({ field, keys: [], message: sides.message });
        continue;
      }
      const [old, now] = sides;
      for (const held of keysHeld(old.payload, old.place)) {
        // A legacy key that holds a placeholder counts as missing, so it is no conflict.
        if (isPlaceholder(storedAt(old.payload, old.place, held), old.place)) continue;
        const keys = findDifference(field, held, old, now);
        if (!keys) continue;
        const [before, after] = showApart(
          storedAt(old.payload, old.place, keys),
          storedAt(now.payload, now.place, keys),
        );
        const message = `${formatPlace(old.place, keys)} (${before}) and ${formatPlace(now.place, keys)} (${after}) disagree`;
        conflicts.push({ field, keys, message, old });
      }
    }
    return conflicts;
  }
}

const dualsByMigration = memoize((_: Migration) => new Map<string, Dual>());

/** The dual phase of `version`. `older` is the previous version unless it is given. */
export function dualOf(migration: Migration, version: string, older = previousOf(migration, version)): Dual {
  const duals = dualsByMigration(migration);
  const key = JSON.stringify([version, older]);
  if (!duals.has(key)) duals.set(key, new Dual(migration, version, older));
  return duals.get(key) as Dual;
}
