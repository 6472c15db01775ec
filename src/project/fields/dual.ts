// The dual phase of a migration, in which a payload has an older version's keys ("legacy keys") beside its own. This
// file adds those keys, removes them, and finds the fields whose two values disagree.

import { getOrCreate, memoize } from '../../base/collections.js';
import { canCoexist, EVERY_ITEM, type Location, type Path } from '../../base/json/path.js';
import { showBoth } from '../../base/json/text.js';
import { copy, type Json } from '../../base/json/value.js';
import { getValidator } from '../../schema/validator.js';
import { createStripper, Draft } from './draft.js';
import { embeddingsAgree } from './embedded.js';
import {
  countWildcards,
  type Field,
  getPlace,
  getVersionSchema,
  indexOfVersion,
  listContainerPaths,
  listPlacePaths,
  listValuePaths,
  listVersionPaths,
  type Migration,
  type Place,
  previousVersion,
  Refusal,
} from './field.js';
import { alignKeyedSides, convertMapsToLists, convertSideToMaps, keyedLists, listKeyPaths } from './keyed.js';
import {
  attachCurrency,
  containsOtherFields,
  findDifference,
  gatherValues,
  isPresent,
  listPresentKeys,
  type Side,
} from './read.js';
import { convertAbsence, expandKeys, formatPlace, isAbsent, isPlaceholder, readStored } from './stored.js';
import { convertValue } from './value.js';

/** A field whose legacy key can be in a payload beside the version's own keys. */
export interface Alias {
  field: Field;
  old: Place;
  /** Undefined if the version has dropped the field. */
  current: Place | undefined;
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
  const sharedWildcards = Math.min(countWildcards(place.path), countWildcards(old.path));
  for (const path of listValuePaths(old)) draft.mirrorContainers(payload, place.path, path);
  for (const { keys, at = keys, value, refusal } of gatherValues(field, from, sharedWildcards)) {
    if (refusal || keys.length < sharedWildcards) continue;
    const placed = isAbsent(value, place) ? undefined : attachCurrency(payload, place, at, value as Json);
    if (placed instanceof Refusal) continue;
    const written = placed ? convertValue(placed, old) : convertAbsence(old, field, place, value);
    if (written === undefined || written instanceof Refusal) continue;
    for (const item of expandKeys(draft.payload, old, keys)) {
      if (!draft.setCurrency(old, item, placed?.currency)) draft.store(old, item, copy(written));
    }
  }
}

/** The same for a field that is a list in one version and a map in the other. It writes nothing if a key is invalid. */
function writeKeyedLegacyValues(draft: Draft, field: Field, from: Side, old: Place): void {
  const oldLists = keyedLists(old, from.place);
  const source = convertSideToMaps(from, keyedLists(from.place, old));
  const target = convertSideToMaps({ payload: copy(draft.payload as Json), place: old }, oldLists);
  if (source instanceof Refusal || target instanceof Refusal) return;
  const trial = new Draft(target.payload);
  writeLegacyValues(trial, field, source, target.place);
  const result = convertMapsToLists(trial.payload as Json, oldLists);
  if (!(result instanceof Refusal)) draft.payload = result;
}

/** The dual phase of one version with one older version. */
export class DualPhase {
  readonly aliases: Alias[];
  private readonly comparableAliases: Alias[];
  private readonly strip: (payload: Json) => Json | undefined;

  constructor(migration: Migration, version: string, older: string | undefined) {
    const taken = listVersionPaths(migration, version);
    const isFree = (path: Path): boolean => taken.every((other) => canCoexist(path, other));
    const aliases = migration.fields.flatMap((field): Alias[] => {
      const old = older === undefined ? undefined : getPlace(field, older);
      const canKeep = (path: Path): boolean =>
        isFree(path) && embeddingsAgree(migration, version, older as string, path);
      return old && listValuePaths(old).every(canKeep) ? [{ field, old, current: getPlace(field, version) }] : [];
    });
    this.aliases = aliases.sort((a, b) => a.old.path.length - b.old.path.length);
    const legacyPaths = this.aliases
      .flatMap(({ old, current }) => [...listPlacePaths(old), ...(current ? listKeyPaths(old, current) : [])])
      .filter(isFree);
    this.comparableAliases = this.aliases.filter(
      ({ field, current }) => current && !containsOtherFields(migration, field),
    );
    // If a legacy key is in each item of a list, and the new key is not, removing it must leave the list in place.
    const lists = this.aliases.flatMap(({ old, current }) =>
      current ? listContainerPaths(old.path).slice(countWildcards(current.path)) : [],
    );
    this.strip = createStripper(
      legacyPaths.map((path) => ({ path })),
      [...taken, ...lists.map((list) => [...list, EVERY_ITEM])],
    );
  }

  findAlias(field: Field): Alias | undefined {
    return this.aliases.find((alias) => alias.field === field);
  }

  /** Whether the payload has any legacy key. */
  hasLegacyKeys(payload: Json): boolean {
    return this.aliases.some(({ old }) => isPresent(payload, old));
  }

  removeLegacyKeys(payload: Json): Json {
    return this.hasLegacyKeys(payload) ? (this.strip(payload) ?? payload) : payload;
  }

  /**
   * Adds each legacy key that is missing and can hold its value. A field that the version has dropped takes its value
   * from `older`, the same scenario's payload in the older version.
   */
  addLegacyKeys(payload: Json, older?: Json): Json {
    if (this.aliases.length === 0) return payload;
    const draft = new Draft(copy(payload));
    for (const { field, old, current } of this.aliases) {
      const source = current ? payload : older;
      if (source === undefined || isPresent(payload, old)) continue;
      const write = current && (old.keyedBy ?? current.keyedBy) ? writeKeyedLegacyValues : writeLegacyValues;
      write(draft, field, { payload: source, place: current ?? old }, old);
    }
    return draft.payload as Json;
  }

  /** The values whose legacy key and new key disagree. */
  findConflicts(payload: Json, only?: Field): Conflict[] {
    const conflicts: Conflict[] = [];
    for (const alias of this.comparableAliases) {
      if (only && alias.field !== only) continue;
      const { field } = alias;
      const sides = alignKeyedSides({ payload, place: alias.old }, { payload, place: alias.current as Place });
      if (sides instanceof Refusal) {
        if (isPresent(payload, alias.old)) conflicts.push({ field, keys: [], message: sides.message });
        continue;
      }
      const [old, current] = sides;
      for (const present of listPresentKeys(old.payload, old.place)) {
        // A legacy key that holds a placeholder counts as missing, so it is no conflict.
        if (isPlaceholder(readStored(old.payload, old.place, present), old.place)) continue;
        const keys = findDifference(field, present, old, current);
        if (!keys) continue;
        const [before, after] = showBoth(
          readStored(old.payload, old.place, keys),
          readStored(current.payload, current.place, keys),
        );
        const message = `${formatPlace(old.place, keys)} (${before}) and ${formatPlace(current.place, keys)} (${after}) disagree`;
        conflicts.push({ field, keys, message, old });
      }
    }
    return conflicts;
  }
}

const dualsByMigration = memoize((_: Migration) => new Map<string, DualPhase>());

/** The dual phase of `version`. `older` is the previous version unless it is given. */
export function getDualPhase(
  migration: Migration,
  version: string,
  older = previousVersion(migration, version),
): DualPhase {
  const key = JSON.stringify([version, older]);
  return getOrCreate(dualsByMigration(migration), key, () => new DualPhase(migration, version, older));
}

/** The payload as its schema allows it: as it is, or with legacy keys added. Undefined if it allows neither. */
export function findValidForm(migration: Migration, version: string, payload: Json): Json | undefined {
  const schema = getVersionSchema(migration, version);
  if (!schema || getValidator(schema).accepts(payload)) return payload;
  const dual = getDualPhase(migration, version);
  const withLegacyKeys = dual.aliases.length > 0 ? dual.addLegacyKeys(payload) : undefined;
  return withLegacyKeys !== undefined && getValidator(schema).accepts(withLegacyKeys) ? withLegacyKeys : undefined;
}

export function hasValidForm(migration: Migration, version: string, payload: Json): boolean {
  return findValidForm(migration, version, payload) !== undefined;
}

/**
 * Removes the legacy keys of every earlier version, since a key can outlive several. If the keys of a version other
 * than the previous one and `buildVersion` hold conflicting values, they have been reused for something new, and stay.
 */
export function removeAllLegacyKeys(migration: Migration, version: string, buildVersion: string, payload: Json): Json {
  const earlierVersions = migration.versions.slice(0, indexOfVersion(migration, version));
  return earlierVersions.reduceRight((rest, { name }, i) => {
    const dual = getDualPhase(migration, version, name);
    const areLegacyKeys =
      i === earlierVersions.length - 1 || name === buildVersion || dual.findConflicts(rest).length === 0;
    return areLegacyKeys ? dual.removeLegacyKeys(rest) : rest;
  }, payload);
}
