// Ids and clocks differ between any two runs of a producer. This gives each new record the old record's ids and times,
// so that only the pull request's own changes are left. A value is left different if its format has changed.

import { groupBy } from '../../base/collections.js';
import { getValue, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, indexesToWildcards } from '../../base/json/path.js';
import { isObject, type Json, type JsonObject, setOwn } from '../../base/json/value.js';
import { listLeaves } from '../../infer/samples.js';
import {
  compareFormats,
  compareTexts,
  convertMoment,
  type TimeSpan,
  type TwoRuns,
  variesBetweenRuns,
} from './value-formats.js';

/** What each of four runs has at one place: two at the base, and two in the working tree. */
export type RecordRuns<T = Json> = [old: T, oldAgain: T, next: T, nextAgain: T];

/** A map may have ids for keys. Where the two base runs differ in a key, every run gets the key of the first. */
function renameVaryingKeys(values: Json[]): Json[] {
  if (values.every(Array.isArray)) {
    const lists = values.map((list) => [...list]);
    for (let i = 0; lists.every(({ length }) => i < length); i++) {
      const items = renameVaryingKeys(lists.map((list) => list[i] as Json));
      for (const [run, list] of lists.entries()) list[i] = items[run] as Json;
    }
    return lists;
  }
  if (!values.every(isObject)) return values;
  const [old, oldAgain] = values as RecordRuns<JsonObject>;
  const isFixed = (key: string): boolean => Object.hasOwn(old, key) && Object.hasOwn(oldAgain, key);
  const varying = values.map((object) => Object.keys(object).filter((key) => !isFixed(key)));
  const [oldKeys = []] = varying;
  const firstKeys = varying.map(([key = '']) => key);
  const canRename =
    oldKeys.length > 0 &&
    varying.every(({ length }) => length === oldKeys.length) &&
    compareTexts(firstKeys.slice(0, 2), firstKeys.slice(2)) === 'same';
  const objects = values.map((object, run): JsonObject => {
    const oldKeyFor = new Map(canRename ? varying[run]?.map((key, i) => [key, oldKeys[i]]) : []);
    return Object.fromEntries(Object.entries(object).map(([key, value]) => [oldKeyFor.get(key) ?? key, value]));
  });
  for (const key of Object.keys(old).filter((one) => objects.every((object) => Object.hasOwn(object, one)))) {
    const children = renameVaryingKeys(objects.map((object) => object[key] as Json));
    for (const [run, object] of objects.entries()) setOwn(object, key, children[run] as Json);
  }
  return objects;
}

/** One record: the values of both runs of each version by location, and the new payload, into which old values are written. */
interface RecordInProgress {
  oldValues: Map<string, TwoRuns>;
  newValues: Map<string, TwoRuns>;
  newHalf: Json;
}

function listTwoRuns(record: Json, again: Json): Map<string, TwoRuns> {
  const draws = new Map<string, TwoRuns>();
  for (const [location, value] of listLeaves(record, Number.POSITIVE_INFINITY)) {
    draws.set(formatPath(location), { location, values: [value, getValue(again, location) ?? value] });
  }
  return draws;
}

/** Copies each value that varies at the base into the new half, if that has the same location. Returns their paths. */
function copyToSharedKeys(records: RecordInProgress[], span: TimeSpan): string[] {
  const varying = records.flatMap((record) =>
    [...record.oldValues].flatMap(([place, before]) => {
      const after = record.newValues.get(place);
      // Two draws of a small random number may be equal, so a value that varies only in the new runs is kept for a second look.
      if (!after || !(variesBetweenRuns(before, span) || variesBetweenRuns(after, span))) return [];
      return [{ record, before, after, format: compareFormats(before, after, span) }];
    }),
  );
  const paths: string[] = [];
  for (const [path, values] of groupBy(varying, ({ before }) => formatPath(indexesToWildcards(before.location)))) {
    if (!values.some(({ before }) => variesBetweenRuns(before, span))) continue;
    const mostLookChanged = values.filter(({ format }) => format === 'maybe-changed').length * 2 > values.length;
    for (const { record, before, after, format } of values) {
      const hasSameFormat = format === 'same' || (format === 'maybe-changed' && !mostLookChanged);
      const value = hasSameFormat ? before.values[0] : convertMoment(before.values[0], after.values[0], span);
      if (value !== undefined) record.newHalf = withValue(record.newHalf, before.location, value);
    }
    paths.push(path);
  }
  return paths;
}

/** An id or a time under a new key gets the value that it had under the old one. */
function copyToNewKeys(record: RecordInProgress, span: TimeSpan): void {
  const { oldValues, newValues } = record;
  const gone = [...oldValues].flatMap(([place, draws]) =>
    !newValues.has(place) && variesBetweenRuns(draws, span) ? draws : [],
  );
  const added: TwoRuns[] = [];
  // A new key may repeat the value of an old one, as while a legacy key is still sent.
  const replacements = new Map<Json, Json | undefined>();
  for (const [place, after] of newValues) {
    if (!variesBetweenRuns(after, span)) continue;
    if (oldValues.has(place)) replacements.set(after.values[0], getValue(record.newHalf, after.location));
    else added.push(after);
  }
  for (const after of added) {
    const [value] = after.values;
    const convert = (before: TwoRuns): Json | undefined =>
      compareFormats(before, after, span) === 'same' ? before.values[0] : convertMoment(before.values[0], value, span);
    if (!replacements.has(value)) {
      const index = gone.findIndex((before) => convert(before) !== undefined);
      const source =
        index < 0
          ? [...oldValues.values()].find(({ values }) => convertMoment(values[0], value, span))
          : gone.splice(index, 1)[0];
      replacements.set(value, source && convert(source));
    }
    record.newHalf = withValue(record.newHalf, after.location, replacements.get(value) ?? value);
  }
}

/** The new half of each record, with the ids and times of its old half; and the paths that were treated so. */
export function copyVaryingValues(given: RecordRuns[], span: TimeSpan): { newHalves: Json[]; paths: string[] } {
  const records = given.map((runs): RecordInProgress => {
    const [old, oldAgain, next, nextAgain] = equal(runs[0], runs[1]) ? runs : (renameVaryingKeys(runs) as RecordRuns);
    return { oldValues: listTwoRuns(old, oldAgain), newValues: listTwoRuns(next, nextAgain), newHalf: next };
  });
  const paths = copyToSharedKeys(records, span);
  for (const record of records) copyToNewKeys(record, span);
  return { newHalves: records.map(({ newHalf }) => newHalf), paths };
}
