// Checks that the wildcards in a field's path can be paired with those in its other versions.

import { contains, formatPath, isWildcard, type Path } from '../base/json/path.js';
import { countWildcards, type Field, getPlace, type Place } from './fields/field.js';
import { findListsThatBecomeMaps } from './fields/keyed.js';
import type { MatrixFile, Written } from './matrix-file.js';

/** The kinds of a path's wildcards, in order: `item` for `[*]`, and `key` for `*`. */
export function listWildcardKinds(path: Path): string[] {
  return path.filter(isWildcard).map(({ every }) => every);
}

function locatePlace(file: MatrixFile, field: Field, version: string): Written<Place> {
  return file.at('fields', field.name, 'at', version).withValue(getPlace(field, version) as Place);
}

/** Two places must have equally many wildcards, except that one may have one more `[*]` at the end. */
function haveMatchingWildcardCounts(a: Place, b: Place): boolean {
  const kindsOfA = listWildcardKinds(a.path);
  const kindsOfB = listWildcardKinds(b.path);
  const surplus = [...kindsOfA.slice(kindsOfB.length), ...kindsOfB.slice(kindsOfA.length)];
  return surplus.length === 0 || surplus.join() === 'item';
}

function checkWildcardCounts(file: MatrixFile, field: Field): void {
  const places = Object.entries(field.at);
  for (const [i, [version, place]] of places.entries()) {
    const mismatch = places.slice(0, i).find(([, earlier]) => !haveMatchingWildcardCounts(earlier, place));
    if (!mismatch) continue;
    locatePlace(file, field, version).report(
      `${field.name} has other wildcards in ${version} than in ${mismatch[0]}`,
      'Wildcards pair up in order, and one version may have one more [*] after them. For keys that gain a prefix, write map[prefix*]. Anything else takes an adapter in code.',
    );
  }
}

/** Copies one field's `keyedBy` to the other fields in the same list. Reports any that pairs the items in another way. */
function shareKeyedBy(file: MatrixFile, fields: Field[], owner: Field, version: string): void {
  const ownerPlace = getPlace(owner, version) as Place;
  const { keyedBy } = ownerPlace;
  for (const [mapVersion, mapPlace] of Object.entries(owner.at)) {
    for (const list of findListsThatBecomeMaps(ownerPlace, mapPlace)) {
      for (const field of fields) {
        const inList = getPlace(field, version);
        if (!inList || !contains(list, inList.path) || inList.path.length === list.length) continue;
        if (isWildcard(inList.path[list.length])) {
          const otherKind = listWildcardKinds(getPlace(field, mapVersion)?.path ?? [])[countWildcards(list)];
          if (otherKind === 'key') inList.keyedBy ??= keyedBy;
          if (otherKind === undefined || (otherKind === 'key' && inList.keyedBy === keyedBy)) continue;
        }
        const message = `${owner.name} pairs the items of ${formatPath(list)} by ${keyedBy}, and ${field.name} does not`;
        locatePlace(file, field, version).report(message, `Pair them in one way, with "keyedBy: ${keyedBy}".`);
      }
    }
  }
}

function checkPlaceWildcards(written: Written<Place>, field: Field): void {
  const place = written.value;
  const places = Object.values(field.at);
  const [list] = places.flatMap((other) => findListsThatBecomeMaps(place, other)).sort((a, b) => a.length - b.length);
  const hasExtraWildcard = places.some(({ path }) => countWildcards(path) < countWildcards(place.path));
  if (list && place.keyedBy === undefined) {
    const message = `${field.name} has other wildcards in ${written.key}: ${formatPath(list)} is a list there, and a map in another version`;
    written.report(message, 'Add "keyedBy: KEY" here, naming the key of each item that is the key of the map.');
  } else if (!list && place.keyedBy !== undefined) {
    const hint = 'Put it on the place whose [*] is a * in another version, or remove it.';
    written.at('keyedBy').report('keyedBy has no list here that is a map in another version', hint);
  } else if (hasExtraWildcard && isWildcard(place.path.at(-1))) {
    const hint = 'End the path with [0] or [-1], or read the list with a codec.';
    written.report(`${field.name} is one value in another version, and cannot be every item of a list`, hint);
  }
}

/** Each step runs only if the one before found nothing, so that one mistake is reported once. */
export function checkWildcards(file: MatrixFile, fields: Field[]): void {
  const hasNoMistakes = file.watchMistakes();
  for (const field of fields) checkWildcardCounts(file, field);
  const all = fields.flatMap((field) =>
    Object.entries(field.at).map(([version, place]) => ({ field, version, place })),
  );
  for (const { field, version } of all.filter(({ place }) => place.keyedBy !== undefined)) {
    if (hasNoMistakes()) shareKeyedBy(file, fields, field, version);
  }
  if (!hasNoMistakes()) return;
  for (const { field, version } of all) checkPlaceWildcards(locatePlace(file, field, version), field);
}
