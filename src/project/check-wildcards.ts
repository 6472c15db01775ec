import { containersOf, type Field, type Place, placeOf, wildcardsIn } from '../fields/field.js';
import { contains, formatPath, isWildcard, type Path } from '../json/path.js';
import type { MatrixFile } from './matrix-file.js';

const kindsOf = ({ path }: Place): string[] => path.filter(isWildcard).map(({ every }) => every);

/** The lists on a place's path that are maps at any of some other places. */
function listsThatTurn(place: Place, others: Place[]): Path[] {
  const turns = (n: number): boolean =>
    kindsOf(place)[n] === 'item' && others.some((other) => kindsOf(other)[n] === 'key');
  return containersOf(place.path).filter((_, n) => turns(n));
}

function checkCounts(file: MatrixFile, { name, at }: Field): void {
  const places = Object.entries(at);
  for (const [i, [version, place]] of places.entries()) {
    const misfit = places.slice(0, i).find(([, earlier]) => {
      const [fewer = [], more = []] = [kindsOf(earlier), kindsOf(place)].sort((a, b) => a.length - b.length);
      return more.length > fewer.length && more.slice(fewer.length).join() !== 'item';
    });
    if (!misfit) continue;
    const cure =
      'Wildcards pair up in order, and one version may have one more [*] after them. For keys that gain a prefix, write map[prefix*]. Anything else takes an adapter in code.';
    file.report(
      ['fields', name, 'at', version],
      `${name} has other wildcards in ${version} than in ${misfit[0]}`,
      cure,
    );
  }
}

/** One `keyedBy` serves every field in its list, and none of them may pair the items by position. */
function shareKey(file: MatrixFile, fields: Field[], owner: Field, version: string): void {
  const place = placeOf(owner, version) as Place;
  for (const [other, theirs] of Object.entries(owner.at)) {
    for (const list of listsThatTurn(place, [theirs])) {
      for (const field of fields) {
        const [sibling, counterpart] = [placeOf(field, version), placeOf(field, other)];
        if (!sibling || !contains(list, sibling.path) || sibling.path.length === list.length) continue;
        const byKey =
          isWildcard(sibling.path[list.length]) && (!counterpart || kindsOf(counterpart)[wildcardsIn(list)] !== 'item');
        const turns = listsThatTurn(sibling, counterpart ? [counterpart] : []).some(
          (own) => own.length === list.length,
        );
        if (turns) sibling.keyedBy ??= place.keyedBy;
        if (byKey && (!turns || sibling.keyedBy === place.keyedBy)) continue;
        const message = `${owner.name} pairs the items of ${formatPath(list)} by ${place.keyedBy}, and ${field.name} does not`;
        file.report(
          ['fields', field.name, 'at', version],
          message,
          `Pair them in one way, with "keyedBy: ${place.keyedBy}".`,
        );
      }
    }
  }
}

/** Reports wildcards that cannot be paired with those of the field's other versions. */
export function checkWildcards(file: MatrixFile, fields: Field[]): void {
  const before = file.mistakeCount;
  for (const field of fields) checkCounts(file, field);
  const all = fields.flatMap((field) =>
    Object.entries(field.at).map(([version, place]) => ({ field, version, place })),
  );
  for (const { field, version } of all.filter(({ place }) => place.keyedBy !== undefined)) {
    if (file.mistakeCount === before) shareKey(file, fields, field, version);
  }
  for (const { field, version, place } of file.mistakeCount === before ? all : []) {
    const at = ['fields', field.name, 'at', version];
    const [list] = listsThatTurn(place, Object.values(field.at));
    if (list && place.keyedBy === undefined) {
      const message = `${field.name} has other wildcards in ${version}: ${formatPath(list)} is a list there, and a map in another version`;
      file.report(at, message, 'Add "keyedBy: KEY" here, naming the key of each item that is the key of the map.');
    } else if (!list && place.keyedBy !== undefined) {
      const cure = 'Put it on the place whose [*] is a * in another version, or remove it.';
      file.report([...at, 'keyedBy'], `keyedBy has no list here that is a map in another version`, cure);
    } else if (
      isWildcard(place.path.at(-1)) &&
      Object.values(field.at).some(({ path }) => wildcardsIn(path) < wildcardsIn(place.path))
    ) {
      const cure = 'End the path with [0] or [-1], or read the list with a codec.';
      file.report(at, `${field.name} is one value in another version, and cannot be every item of a list`, cure);
    }
  }
}
