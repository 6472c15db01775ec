import { getAt } from '../json/access.js';
import { bind, canCoexist, formatPath, type Location, type Path } from '../json/path.js';
import { showApart } from '../json/stringify.js';
import { copy, type Json } from '../json/value.js';
import { Draft } from './draft.js';
import { type Field, type Migration, type Place, pathsIn, pathsOf, placeOf, previousOf, Refusal } from './field.js';
import { agreeAt, hold, holdsOtherFields, isHeld, keysHeld } from './read.js';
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
        return old && isFree(old.path) ? [{ field, old, now: placeOf(field, version) }] : [];
      })
      .sort((a, b) => a.old.path.length - b.old.path.length);
    this.oldPaths = this.aliases.flatMap(({ old }) => pathsOf(old)).filter(isFree);
    this.compared = this.aliases.filter(({ field, now }) => now && !holdsOtherFields(migration, field));
    this.strip = stripper(
      this.oldPaths.map((path) => ({ path })),
      taken,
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
    for (const { old, now } of this.aliases) {
      const [source, place] = now ? [payload, now] : [older, old];
      if (source === undefined || keysHeld(payload, old).length > 0) continue;
      draft.mirror(source, place.path, old.path);
      for (const keys of keysHeld(source, place)) {
        const value = getAt(source, bind(place.path, keys)) as Json;
        if (value === null) draft.set(bind(old.path, keys), null);
        else this.spell(draft, source, place, keys, value, old);
      }
    }
    return draft.payload as Json;
  }

  /** The fields whose two spellings disagree. */
  conflictsIn(payload: Json, only?: Field): Conflict[] {
    const conflicts: Conflict[] = [];
    for (const alias of this.compared) {
      if (only && alias.field !== only) continue;
      const { field, old } = alias;
      const now = alias.now as Place;
      for (const keys of keysHeld(payload, old)) {
        if (agreeAt(field, keys, { payload, place: old }, { payload, place: now })) continue;
        const [first, second] = [bind(old.path, keys), bind(now.path, keys)];
        const [before, after] = showApart(getAt(payload, first), getAt(payload, second));
        const message = `${formatPath(first)} (${before}) and ${formatPath(second)} (${after}) disagree`;
        conflicts.push({ field, keys, message });
      }
    }
    return conflicts;
  }

  private spell(draft: Draft, source: Json, place: Place, keys: Location, value: Json, old: Place): void {
    const held = hold(source, place, keys, value);
    if (held instanceof Refusal) return;
    const spelt = convertValue(held, old);
    if (spelt instanceof Refusal || draft.setCurrency(old, keys, held.currency)) return;
    draft.set(bind(old.path, keys), copy(spelt));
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
