import { canCoexist, EVERY_ITEM, type Location, type Path } from '../json/path.js';
import { showApart } from '../json/stringify.js';
import { copy, type Json } from '../json/value.js';
import { absenceAt, isAbsent, isPlaceholder } from './absence.js';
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
import { gathered } from './gather.js';
import { asLists, asMaps, keyedLists, keyPathsOf, mapped, paired } from './keyed.js';
import { differenceAt, hold, holdsOtherFields, isHeld, keysHeld, type Side } from './read.js';
import { formatPlace, keysWithin, storedAt } from './stored.js';
import { stripper } from './strip.js';
import { convertValue } from './value.js';

/** A field whose older spelling can stand beside a version's own. */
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
  /** The old spelling, which `keys` fit. Undefined if it cannot be read at all. */
  old?: Side;
}

/** Writes the old spelling of each of a field's values that has one. */
function spell(draft: Draft, field: Field, from: Side, old: Place): void {
  const { payload, place } = from;
  const shared = Math.min(wildcardsIn(place.path), wildcardsIn(old.path));
  for (const path of partsOf(old)) draft.mirror(payload, place.path, path);
  for (const { keys, at = keys, value, refusal } of gathered(field, from, shared)) {
    if (refusal || keys.length < shared) continue;
    const held = isAbsent(value, place) ? undefined : hold(payload, place, at, value as Json);
    if (held instanceof Refusal) continue;
    const spelt = held ? convertValue(held, old) : absenceAt(old, field, place, value);
    if (spelt === undefined || spelt instanceof Refusal) continue;
    for (const item of keysWithin(draft.payload, old, keys)) {
      if (!draft.setCurrency(old, item, held?.currency)) draft.store(old, item, copy(spelt));
    }
  }
}

/** The same for a field that is a list in one spelling and a map in the other, unless its keys stand in the way. */
function spellKeyed(draft: Draft, { field, old }: Alias, from: Side): void {
  const [sources, targets] = [keyedLists(from.place, old), keyedLists(old, from.place)];
  const [payload, start] = [asMaps(from.payload, sources), asMaps(copy(draft.payload as Json), targets)];
  if (payload instanceof Refusal || start instanceof Refusal) return;
  const trial = new Draft(start);
  spell(trial, field, { payload, place: mapped(from.place, sources) }, mapped(old, targets));
  const result = asLists(trial.payload as Json, targets);
  if (!(result instanceof Refusal)) draft.payload = result;
}

/** The dual phase of one version: its payloads with an older version's spellings beside their own. */
export class Dual {
  readonly aliases: Alias[];
  /** The paths that only the old spellings use. */
  readonly oldPaths: Path[];
  private readonly compared: Alias[];
  private readonly strip: (payload: Json) => Json | undefined;

  constructor(migration: Migration, version: string, older: string | undefined) {
    const taken = pathsIn(migration, version);
    const isFree = (path: Path): boolean => taken.every((other) => canCoexist(path, other));
    this.aliases = migration.fields
      .flatMap((field) => {
        const old = older === undefined ? undefined : placeOf(field, older);
        return old &&
          partsOf(old).every((path) => isFree(path) && canStandBeside(migration, version, older as string, path))
          ? [{ field, old, now: placeOf(field, version) }]
          : [];
      })
      .sort((a, b) => a.old.path.length - b.old.path.length);
    this.oldPaths = this.aliases
      .flatMap(({ old, now }) => [...pathsOf(old), ...(now ? keyPathsOf(old, now) : [])])
      .filter(isFree);
    this.compared = this.aliases.filter(({ field, now }) => now && !holdsOtherFields(migration, field));
    // A list that an old spelling only has a key in, for each item, is the version's own.
    const lists = this.aliases.flatMap(({ old, now }) =>
      now ? containersOf(old.path).slice(wildcardsIn(now.path)) : [],
    );
    this.strip = stripper(
      this.oldPaths.map((path) => ({ path })),
      [...taken, ...lists.map((list) => [...list, EVERY_ITEM])],
    );
  }

  aliasOf(field: Field): Alias | undefined {
    return this.aliases.find((alias) => alias.field === field);
  }

  isDual(payload: Json): boolean {
    return this.aliases.some(({ old }) => isHeld(payload, old));
  }

  withoutOldSpellings(payload: Json): Json {
    return this.isDual(payload) ? (this.strip(payload) ?? payload) : payload;
  }

  /**
   * Adds each old spelling that can be said and is not there yet. A field that the version has dropped takes its value
   * from `older`, the same situation in the older version.
   */
  withOldSpellings(payload: Json, older?: Json): Json {
    if (this.aliases.length === 0) return payload;
    const draft = new Draft(copy(payload));
    for (const alias of this.aliases) {
      const { field, old, now } = alias;
      const [source, place] = now ? [payload, now] : [older, old];
      if (source === undefined || keysHeld(payload, old).length > 0) continue;
      if (now && (old.keyedBy ?? now.keyedBy) !== undefined) spellKeyed(draft, alias, { payload: source, place });
      else spell(draft, field, { payload: source, place }, old);
    }
    return draft.payload as Json;
  }

  /** The fields whose two spellings disagree. */
  conflictsIn(payload: Json, only?: Field): Conflict[] {
    const conflicts: Conflict[] = [];
    for (const alias of this.compared) {
      if (only && alias.field !== only) continue;
      const { field } = alias;
      const sides = paired({ payload, place: alias.old }, { payload, place: alias.now as Place });
      if (sides instanceof Refusal) {
        if (isHeld(payload, alias.old)) conflicts.push({ field, keys: [], message: sides.message });
        continue;
      }
      const [old, now] = sides;
      for (const held of keysHeld(old.payload, old.place)) {
        // An old key that holds a placeholder says no more than one that is left out.
        if (isPlaceholder(storedAt(old.payload, old.place, held), old.place)) continue;
        const keys = differenceAt(field, held, old, now);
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

const duals = new WeakMap<Migration, Map<string, Dual>>();

/** `older` is the previous version unless given. */
export function dualOf(migration: Migration, version: string, older = previousOf(migration, version)): Dual {
  const known = duals.get(migration) ?? new Map<string, Dual>();
  const key = JSON.stringify([version, older]);
  const dual = known.get(key) ?? new Dual(migration, version, older);
  duals.set(migration, known.set(key, dual));
  return dual;
}
