import { contains, EVERY_KEY, formatPath, isWildcard, type Path, type Wildcard } from '../json/path.js';
import { containersOf, type Field, type Migration, pathsOf, placeOf } from './field.js';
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

/** The wildcards, by number, at which two paths go through the same map under other keys. */
export function renamedIn(source: Path, target: Path): number[] {
  const [ours, theirs] = [containersOf(source), containersOf(target)];
  return ours.flatMap((map, n) => {
    const [before, after] = [source[map.length], target[map.length]] as [Wildcard, Wildcard];
    const isSameMap = theirs[n] && isSame(map, theirs[n]) && before.every === after.every;
    return isSameMap && !isSame([before], [after]) ? [n] : [];
  });
}

/** Fields that take an entry's other keys along, where a keyed list has another path than its map, or a key another name. */
function holdersFor(fields: Field[], from: string, to: string, lists: KeyedList[]): Field[] {
  const holders: Field[] = [];
  const isTaken = (version: string, path: Path): boolean =>
    [...fields, ...holders].some((other) => pathsOf(placeOf(other, version)).some((held) => isSame(held, path)));
  for (const field of fields) {
    const [ours, theirs] = [placeOf(field, from)?.path, placeOf(field, to)?.path];
    if (!ours || !theirs) continue;
    const keyed = lists.filter((list) => list.field === field.name).map(({ wildcard }) => wildcard);
    for (const wildcard of [...keyed, ...renamedIn(ours, theirs)]) {
      const renamesKeys = [ours, theirs].some((path) => path.filter(isWildcard)[wildcard]?.around);
      const holderOf = (path: Path): Path =>
        path.slice(0, (containersOf(path)[wildcard] as Path).length + Number(renamesKeys));
      const [source, target] = [holderOf(ours), holderOf(theirs)];
      if (isSame(source, target) || isTaken(from, source) || isTaken(to, target)) continue;
      holders.push({ name: field.name, at: { [from]: { path: source }, [to]: { path: target } }, optional: true });
    }
  }
  return holders;
}

export function withMaps(migration: Migration, from: string, to: string): MappedMigration {
  const [sourceLists, targetLists] = [listsIn(migration, from, to), listsIn(migration, to, from)];
  const lists = [...sourceLists, ...targetLists];
  const withMapped = (field: Field): Field => {
    const places = Object.entries(field.at).map(([version, place]) => [
      version,
      mapped(place, version === from ? sourceLists : version === to ? targetLists : []),
    ]);
    return { ...field, at: Object.fromEntries(places) };
  };
  const fields = lists.length === 0 ? migration.fields : migration.fields.map(withMapped);
  const { versions } = migration;
  return {
    migration: { versions, fields: [...fields, ...holdersFor(fields, from, to, lists)] },
    sourceLists,
    targetLists,
  };
}
