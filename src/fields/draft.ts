// The payload that a conversion is writing. It records each value that a write destroys.

import { findMatches, getChild, getValue, resolveIndex, withoutPath } from '../json/access.js';
import { equal } from '../json/equal.js';
import { fillWildcards, formatPath, isWildcard, type Key, type Location, type Path, type Step } from '../json/path.js';
import { isObject, type Json, type JsonObject, setOwn } from '../json/value.js';
import { isAbsent } from './absence.js';
import { type Place, Refusal } from './field.js';
import { splitIntoParts } from './stored.js';

/** Whether the value is the right kind of container for a key: a list for an index, and an object for a name. */
export const canHoldKey = (container: Json | undefined, key: Key): boolean =>
  typeof key === 'number' ? Array.isArray(container) : isObject(container);

const wildcardIndexes = (path: Path): number[] => path.flatMap((step, i) => (isWildcard(step) ? [i] : []));

/** `payload` is changed in place. */
export class Draft {
  payload: Json | undefined;
  readonly losses: string[] = [];

  constructor(payload: Json | undefined) {
    this.payload = payload;
  }

  set(location: Location, value: Json): void {
    this.payload = this.write(this.payload, location, 0, value);
  }

  /** Writes one value of a place. With `clearMissing`, it removes whatever is at a path for which it has no value. */
  store(place: Place, keys: Location, value: Json | undefined, clearMissing: boolean = false): void {
    if (value !== undefined && !place.paths) {
      this.set(fillWildcards(place.path, keys), value);
      return;
    }
    for (const [location, part] of splitIntoParts(place, keys, value)) {
      if (part !== undefined) this.set(location, part);
      else if (clearMissing) this.clear(location);
    }
  }

  /** Removes an unrelated key that is at the path of an absent field, since it would be read as that field. */
  clear(location: Location): void {
    if (typeof location.at(-1) !== 'string' || getValue(this.payload, location) === undefined) return;
    this.payload = withoutPath(this.payload as Json, location);
    this.losses.push(`${formatPath(location)} is dropped: a field takes its place`);
  }

  /** Writes a currency code, unless the payload already names one. Another currency there is refused. */
  setCurrency({ currencyPath }: Place, keys: Location, code: string | undefined): Refusal | undefined {
    if (!currencyPath || code === undefined) return undefined;
    const location = fillWildcards(currencyPath, keys);
    const present = getValue(this.payload, location);
    if (typeof present !== 'string') this.set(location, code);
    else if (present.toUpperCase() !== code.toUpperCase()) {
      return new Refusal('currency', `is in ${code}, but ${formatPath(location)} says ${present}`);
    }
    return undefined;
  }

  /** Creates the lists and maps of path `to` wherever `source` has those of `from`, so that empty ones move too. */
  mirrorContainers(source: Json, from: Path, to: Path): void {
    const toIndexes = wildcardIndexes(to);
    for (const [wildcard, fromIndex] of wildcardIndexes(from).slice(0, toIndexes.length).entries()) {
      const toIndex = toIndexes[wildcard] as number;
      for (const { keys, value } of findMatches(source, from.slice(0, fromIndex))) {
        if (keys.length < wildcard || typeof value !== 'object') continue;
        const location = fillWildcards(to.slice(0, toIndex), keys);
        const present = getValue(this.payload, location);
        const isWrongType = value !== null && !canHoldKey(present, Array.isArray(value) ? 0 : '');
        if (present === undefined || isWrongType) this.set(location, Array.isArray(value) ? [] : value && {});
        // If the target's entries are objects, each entry of the source gets one, even if it lacks the field.
        if (value === null || typeof to[toIndex + 1] !== 'string') continue;
        for (const entry of findMatches(value, [from[fromIndex] as Step]).filter((found) => found.keys.length > 0)) {
          const [key] = fillWildcards([to[toIndex] as Step], entry.keys) as [Key];
          if (getChild(present, key) === undefined) this.set([...location, key], {});
        }
      }
    }
  }

  private write(current: Json | undefined, location: Location, depth: number, value: Json): Json {
    const key = location[depth];
    if (key === undefined || !canHoldKey(current, key)) {
      if (!isAbsent(current) && !equal(current, value)) {
        const at = location.slice(0, depth);
        const lost = isObject(current) ? Object.keys(current).map((name) => [...at, name]) : [at];
        for (const path of lost) this.losses.push(`${formatPath(path)} is dropped: a field takes its place`);
      }
      return key === undefined ? value : this.write(typeof key === 'number' ? [] : {}, location, depth, value);
    }
    const child = this.write(getChild(current, key), location, depth + 1, value);
    if (Array.isArray(current)) {
      while (current.length < (key as number)) current.push(null);
      current[resolveIndex(current, key as number)] = child;
    } else setOwn(current as JsonObject, key as string, child);
    return current as Json;
  }
}
