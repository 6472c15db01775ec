// Prepares a conversion that involves maps: `keyedBy` lists are treated as maps, and when an entry moves or its key is
// renamed, the rest of the entry goes with it.

import { contains, EVERY_KEY, formatPath, isWildcard, type Path, type Wildcard } from '../json/path.js';
import { type Field, getPlace, listContainerPaths, listPlacePaths, type Migration } from './field.js';
import { convertPlaceToMaps, type KeyedList, keyedLists } from './keyed.js';

/** A migration whose paths are rewritten for when the keyed lists of two versions have become maps. */
export interface MappedMigration {
  migration: Migration;
  sourceLists: KeyedList[];
  targetLists: KeyedList[];
}

const isSamePath = (a: Path, b: Path): boolean => formatPath(a) === formatPath(b);

function findKeyedLists({ fields }: Migration, version: string, other: string): KeyedList[] {
  const all = fields.flatMap((field) => {
    const place = getPlace(field, version);
    const theirs = getPlace(field, other);
    return place && theirs ? keyedLists(place, theirs).map((list) => ({ ...list, field: field.name })) : [];
  });
  const lists = all
    .filter((list, i) => all.findIndex(({ path }) => isSamePath(path, list.path)) === i)
    .sort((a, b) => a.path.length - b.path.length);
  // If an item's key is also a field, it has to stay in the item so that it can be converted.
  const paths = fields.flatMap((field) => {
    const place = getPlace(field, version);
    return listPlacePaths(place && convertPlaceToMaps(place, lists));
  });
  const isField = ({ path, key }: KeyedList): boolean =>
    paths.some((used) => contains([...path, EVERY_KEY, key], used));
  return lists.map((list) => ({ ...list, keepsKey: list.keepsKey || isField(list) }));
}

/**
 * The numbers of the wildcards at which both paths enter the same map with other keys, as `[to_*]` and `[*_rate]` do.
 */
export function findRenamedWildcards(source: Path, target: Path): number[] {
  const targetMaps = listContainerPaths(target);
  return listContainerPaths(source).flatMap((map, wildcard) => {
    const before = source[map.length] as Wildcard;
    const after = target[map.length] as Wildcard;
    const isSameMap = targetMaps[wildcard] && isSamePath(map, targetMaps[wildcard]) && before.every === after.every;
    return isSameMap && !isSamePath([before], [after]) ? [wildcard] : [];
  });
}

/**
 * Extra fields that move a whole map or entry, so that its other keys are not left behind. They are needed where a
 * keyed list has another path than its map, or where a key is renamed. Each has the name of the field that it serves.
 */
function createContainerFields(fields: Field[], from: string, to: string, lists: KeyedList[]): Field[] {
  const containerFields: Field[] = [];
  const isTaken = (version: string, path: Path): boolean =>
    [...fields, ...containerFields].some((other) =>
      listPlacePaths(getPlace(other, version)).some((held) => isSamePath(held, path)),
    );
  for (const field of fields) {
    const ours = getPlace(field, from)?.path;
    const theirs = getPlace(field, to)?.path;
    if (!ours || !theirs) continue;
    const keyed = lists.filter((list) => list.field === field.name).map(({ wildcard }) => wildcard);
    for (const wildcard of [...keyed, ...findRenamedWildcards(ours, theirs)]) {
      const renamesKeys = [ours, theirs].some((path) => path.filter(isWildcard)[wildcard]?.affixes);
      const containerPath = (path: Path): Path =>
        path.slice(0, (listContainerPaths(path)[wildcard] as Path).length + Number(renamesKeys));
      const source = containerPath(ours);
      const target = containerPath(theirs);
      if (isSamePath(source, target) || isTaken(from, source) || isTaken(to, target)) continue;
      containerFields.push({
        name: field.name,
        at: { [from]: { path: source }, [to]: { path: target } },
        optional: true,
      });
    }
  }
  return containerFields;
}

export function planMapConversion(migration: Migration, from: string, to: string): MappedMigration {
  const sourceLists = findKeyedLists(migration, from, to);
  const targetLists = findKeyedLists(migration, to, from);
  const lists = [...sourceLists, ...targetLists];
  const convertField = (field: Field): Field => {
    const places = Object.entries(field.at).map(([version, place]) => [
      version,
      convertPlaceToMaps(place, version === from ? sourceLists : version === to ? targetLists : []),
    ]);
    return { ...field, at: Object.fromEntries(places) };
  };
  const fields = lists.length === 0 ? migration.fields : migration.fields.map(convertField);
  const allFields = [...fields, ...createContainerFields(fields, from, to, lists)];
  return { migration: { versions: migration.versions, fields: allFields }, sourceLists, targetLists };
}
