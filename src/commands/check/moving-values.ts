// Ids and clocks differ between any two runs of a producer. This gives each new record the old record's ids and times,
// so that only the pull request's own changes are left. A value keeps its difference if its spelling has changed.

import { getValue, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, indexesToWildcards } from '../../base/json/path.js';
import { isObject, type Json, type JsonObject, setOwn } from '../../base/json/value.js';
import { listLeaves } from '../../infer/samples.js';
import { compareSpelling, compareTexts, type Draws, movesByItself, respellMoment, type TimeSpan } from './spelling.js';

/** One record from each of four runs: two at the base, and two in the working tree. */
export interface RecordRuns {
  old: Json;
  oldAgain: Json;
  next: Json;
  nextAgain: Json;
}

function listDraws(record: Json, again: Json): Map<string, Draws> {
  const leaves = listLeaves(record, Number.POSITIVE_INFINITY);
  return new Map(
    leaves.map(([location, value]) => [
      formatPath(location),
      { location, values: [value, getValue(again, location) ?? value] },
    ]),
  );
}

/** A map may have ids for keys. Where the two base runs differ in a key, every run gets the key of the first. */
function holdMapKeysStill(runs: RecordRuns): RecordRuns {
  const all = [runs.old, runs.oldAgain, runs.next, runs.nextAgain];
  const [old, oldAgain, next, nextAgain] = renameMovingKeys(all) as [Json, Json, Json, Json];
  return { old, oldAgain, next, nextAgain };
}

/** `values` holds what the four runs have at one place, in the order of `RecordRuns`. */
function renameMovingKeys(values: readonly Json[]): readonly Json[] {
  if (values.every(Array.isArray)) {
    const lists = values.map((list) => [...list]);
    for (let i = 0; lists.every(({ length }) => i < length); i++) {
      const items = renameMovingKeys(lists.map((list) => list[i] as Json));
      for (const [run, list] of lists.entries()) list[i] = items[run] as Json;
    }
    return lists;
  }
  if (!values.every(isObject)) return values;
  const [old, oldAgain] = values as [JsonObject, JsonObject];
  const isFixed = (key: string): boolean => Object.hasOwn(old, key) && Object.hasOwn(oldAgain, key);
  const moving = values.map((object) => Object.keys(object).filter((key) => !isFixed(key)));
  const [oldKeys = []] = moving;
  const isSpeltAlike = (i: number): boolean => {
    const keys = moving.map((ofRun) => ofRun[i] as string);
    return compareTexts(keys.slice(0, 2), keys.slice(2)) === 'same';
  };
  const canRename =
    moving.every(({ length }) => length === oldKeys.length) && (oldKeys.length === 0 || isSpeltAlike(0));
  const objects = values.map((object, run): JsonObject => {
    const oldKeyFor = new Map(canRename ? moving[run]?.map((key, i) => [key, oldKeys[i]]) : []);
    return Object.fromEntries(Object.entries(object).map(([key, value]) => [oldKeyFor.get(key) ?? key, value]));
  });
  for (const key of Object.keys(old).filter((one) => objects.every((object) => Object.hasOwn(object, one)))) {
    const children = renameMovingKeys(objects.map((object) => object[key] as Json));
    for (const [run, object] of objects.entries()) setOwn(object, key, children[run] as Json);
  }
  return objects;
}

/** A moving value that is at one place in both versions. */
interface MovingValue {
  record: number;
  before: Draws;
  after: Draws;
  spelling: ReturnType<typeof compareSpelling>;
}

/** Finds, by their paths, the values that move at the base and that the new record has at the same place. */
function findMovingValues(records: readonly RecordRuns[], span: TimeSpan): Map<string, MovingValue[]> {
  const byPath = new Map<string, MovingValue[]>();
  const pathsMovingAtBase = new Set<string>();
  for (const [record, { old, oldAgain, next, nextAgain }] of records.entries()) {
    const newDraws = listDraws(next, nextAgain);
    for (const [place, before] of listDraws(old, oldAgain)) {
      const after = newDraws.get(place);
      const movesAtBase = movesByItself(before, span);
      // Two draws of a small random number may be equal, so a value that moves only now is kept for a second look.
      if (!after || !(movesAtBase || movesByItself(after, span))) continue;
      const path = formatPath(indexesToWildcards(before.location));
      if (movesAtBase) pathsMovingAtBase.add(path);
      if (!byPath.has(path)) byPath.set(path, []);
      byPath.get(path)?.push({ record, before, after, spelling: compareSpelling(before, after, span) });
    }
  }
  return new Map([...byPath].filter(([path]) => pathsMovingAtBase.has(path)));
}

/** An id or a time under a new key gets the value that it had under the old one. */
function holdNewKeysStill(runs: RecordRuns, held: Json, span: TimeSpan): Json {
  const oldDraws = listDraws(runs.old, runs.oldAgain);
  const newDraws = listDraws(runs.next, runs.nextAgain);
  const gone = [...oldDraws].flatMap(([place, draws]) =>
    !newDraws.has(place) && movesByItself(draws, span) ? draws : [],
  );
  const moving = [...newDraws].filter(([, draws]) => movesByItself(draws, span));
  // A new key may repeat the value of an old one, as while both spellings are sent.
  const replacements = new Map<Json, Json | undefined>(
    moving
      .filter(([place]) => oldDraws.has(place))
      .map(([, { location, values }]) => [values[0], getValue(held, location)]),
  );
  let result = held;
  for (const [, after] of moving.filter(([place]) => !oldDraws.has(place))) {
    const [value] = after.values;
    const convert = (before: Draws): Json | undefined =>
      compareSpelling(before, after, span) === 'same' ? before.values[0] : respellMoment(before.values[0], value, span);
    if (!replacements.has(value)) {
      const index = gone.findIndex((before) => convert(before) !== undefined);
      const source =
        index < 0
          ? [...oldDraws.values()].find(({ values }) => respellMoment(values[0], value, span))
          : gone.splice(index, 1)[0];
      replacements.set(value, source && convert(source));
    }
    result = withValue(result, after.location, replacements.get(value) ?? value);
  }
  return result;
}

/** The new half of each record, with the ids and times of its old half; and the paths that were treated so. */
export function holdMovingValuesStill(
  given: readonly RecordRuns[],
  span: TimeSpan,
): { payloads: Json[]; paths: string[] } {
  const records = given.map((runs) => (equal(runs.old, runs.oldAgain) ? runs : holdMapKeysStill(runs)));
  const payloads = records.map(({ next }) => next);
  const paths: string[] = [];
  for (const [path, values] of findMovingValues(records, span)) {
    const haveOtherLooks = values.filter(({ spelling }) => spelling === 'other looks').length * 2 > values.length;
    for (const { record, before, after, spelling } of values) {
      const isSpeltAlike = spelling === 'same' || (spelling === 'other looks' && !haveOtherLooks);
      const value = isSpeltAlike ? before.values[0] : respellMoment(before.values[0], after.values[0], span);
      if (value !== undefined) payloads[record] = withValue(payloads[record], before.location, value);
    }
    paths.push(path);
  }
  return { payloads: records.map((runs, i) => holdNewKeysStill(runs, payloads[i] as Json, span)), paths };
}
