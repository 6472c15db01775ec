import { contains, EVERY_KEY, formatPath, isWildcard, type Path } from '../json/path.js';
import { containersOf, type Field, type Migration, type Place, pathsOf, placeOf } from './field.js';
import { type KeyedList, keyedLists, mapped } from './keyed.js';

/** A migration between two versions, as it is once their keyed lists are maps. */
export interface MappedMigration {
  migration: Migration;
  sourceLists: KeyedList[];
  targetLists: KeyedList[];
}

const isSame = (a: Path, b: Path): boolean => formatPath(a) === formatPath(b);

function listsIn({ fields }: Migration, version: string, other: string): KeyedList[] {
  const all = fields.flatMap((field) => {
    const [place, theirs] = [placeOf(field, version), placeOf(field, other)];
    return place && theirs ? keyedLists(place, theirs).map((list) => ({ ...list, field: field.name })) : [];
  });
  const lists = all
    .filter((list, i) => all.findIndex(({ path }) => isSame(path, list.path)) === i)
    .sort((a, b) => a.path.length - b.path.length);
  // A key that is a field too must still be there to be read.
  const paths = fields.flatMap((field) => {
    const place = placeOf(field, version);
    return pathsOf(place && mapped(place, lists));
  });
  const isField = ({ path, key }: KeyedList): boolean =>
    paths.some((used) => contains([...path, EVERY_KEY, key], used));
  return lists.map((list) => ({ ...list, keepsKey: list.keepsKey || isField(list) }));
}

/** Where a keyed list and its map have different paths, fields that take the items' other keys along. */
function holdersFor(fields: Field[], from: string, to: string, lists: KeyedList[]): Field[] {
  const holders: Field[] = [];
  for (const { field: name, wildcard } of lists) {
    const field = fields.find((candidate) => candidate.name === name) as Field;
    const paths = [from, to].map((version) => (placeOf(field, version) as Place).path);
    const [source, target] = paths.map((path) => containersOf(path)[wildcard]) as [Path, Path];
    const renamesKeys = paths.some((path) => path.filter(isWildcard)[wildcard]?.around);
    const isTaken = (version: string, path: Path): boolean =>
      [...fields, ...holders].some((other) => pathsOf(placeOf(other, version)).some((held) => isSame(held, path)));
    if (isSame(source, target) || renamesKeys || isTaken(from, source) || isTaken(to, target)) continue;
    holders.push({ name: field.name, at: { [from]: { path: source }, [to]: { path: target } }, optional: true });
  }
  return holders;
}

export function withMaps(migration: Migration, from: string, to: string): MappedMigration {
  const [sourceLists, targetLists] = [listsIn(migration, from, to), listsIn(migration, to, from)];
  const lists = [...sourceLists, ...targetLists];
  if (lists.length === 0) return { migration, sourceLists, targetLists };
  const fields = migration.fields.map((field) => {
    const places = Object.entries(field.at).map(([version, place]) => [
      version,
      mapped(place, version === from ? sourceLists : version === to ? targetLists : []),
    ]);
    return { ...field, at: Object.fromEntries(places) };
  });
  const { versions } = migration;
  return {
    migration: { versions, fields: [...fields, ...holdersFor(fields, from, to, lists)] },
    sourceLists,
    targetLists,
  };
}
