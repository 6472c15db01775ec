// Ids and clocks differ between any two runs of a producer. This gives each new record the old record's ids and times,
// so that only the pull request's own changes are left. A value keeps its difference if its spelling has changed.

import { getValue, withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, indexesToWildcards, type Location } from '../../base/json/path.js';
import { isNumeric, type Json } from '../../base/json/value.js';
import { listLeaves } from '../../infer/samples.js';
import { type Moment, readMoment } from '../impact/prober.js';

/** One record from each of four runs: two at the base, and two in the working tree. */
export interface RecordRuns {
  old: Json;
  oldAgain: Json;
  next: Json;
  nextAgain: Json;
}

/** From the start of the first run to the end of the last. */
export interface TimeSpan {
  startedAt: number;
  endedAt: number;
}

/** What one place held in two runs of the same code. */
interface Draws {
  location: Location;
  values: readonly [Json, Json];
}

/** A clock may be cut to whole seconds, or to whole minutes. */
const slackFor = ({ ms }: Moment): number => (ms % 60_000 === 0 ? 60_000 : 1000);
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const WORD = /[\w+=-]+/g;
/** Random numbers of one kind are seldom this many times apart, and those of two units are. */
const UNIT_GAP = 20;

function listDraws(record: Json, again: Json): Map<string, Draws> {
  const leaves = listLeaves(record, Number.POSITIVE_INFINITY);
  return new Map(
    leaves.map(([location, value]) => [
      formatPath(location),
      { location, values: [value, getValue(again, location) ?? value] },
    ]),
  );
}

function isTimeOfRun(value: Json, { startedAt, endedAt }: TimeSpan): boolean {
  const moment = readMoment(value);
  return moment !== undefined && moment.ms >= startedAt - slackFor(moment) && moment.ms <= endedAt + 1000;
}

function movesByItself({ values: [first, second] }: Draws, span: TimeSpan): boolean {
  return !equal(first, second) || isTimeOfRun(first, span);
}

/** Whether two times are no further apart than the runs were. `expires_at` is not the time of the run, but follows it. */
function areOneMoment(a: Moment, b: Moment, { startedAt, endedAt }: TimeSpan): boolean {
  return Math.abs(a.ms - b.ms) <= endedAt - startedAt + Math.max(slackFor(a), slackFor(b));
}

/** A trait has changed if each side is steady in it, and the two sides differ. Anything less may be chance. */
function hasChanged<T>(before: readonly T[], after: readonly T[], readTrait: (value: T) => unknown): boolean {
  const oldTraits = new Set(before.map(readTrait));
  const newTraits = new Set(after.map(readTrait));
  return oldTraits.size === 1 && newTraits.size === 1 && new Set([...oldTraits, ...newTraits]).size === 2;
}

const ID_TRAITS: readonly ((id: string) => unknown)[] = [
  (id) => /^[a-z]+_|^[g-z][a-z]*-|^[A-Z]{2,}[-_]/.exec(id)?.[0],
  (id) => UUID.test(id),
  (id) => /^\d+$/.test(id),
  (id) => id.length >= 16 && Math.ceil(id.length / 8),
  (id) => /[A-Z]/.test(id),
];

/** A text such as `/orders/8f3a…?page=2` has fixed words, which must stay, and moving ones, which must keep their looks. */
function compareTexts(before: string[], after: string[]): 'same' | 'other words' | 'other looks' {
  const listWords = (text: string): string[] => text.match(WORD) ?? [];
  const [oldWords = [], oldWordsAgain = []] = before.map(listWords);
  const hasFixedWord =
    oldWords.length === oldWordsAgain.length && oldWords.some((word, i) => word === oldWordsAgain[i]);
  const looksDiffer = (a: string[], b: string[]): boolean => ID_TRAITS.some((trait) => hasChanged(a, b, trait));
  if (!hasFixedWord) return looksDiffer(before, after) ? 'other looks' : 'same';
  if (hasChanged(before, after, (text) => text.replace(WORD, '_'))) return 'other words';
  let verdict: 'same' | 'other looks' = 'same';
  for (const i of oldWords.keys()) {
    const oldDraws = before.map((text) => listWords(text)[i] ?? '');
    const newDraws = after.map((text) => listWords(text)[i] ?? '');
    if (hasChanged(oldDraws, newDraws, (word) => word)) return 'other words';
    if (looksDiffer(oldDraws, newDraws)) verdict = 'other looks';
  }
  return verdict;
}

/** `other looks` may be chance in one record, so it counts only if most records at that path agree. */
function compareSpelling(before: Draws, after: Draws, span: TimeSpan): 'same' | 'other words' | 'other looks' {
  const [oldMoment, oldMomentAgain] = before.values.map(readMoment);
  const newMoment = readMoment(after.values[0]);
  if (oldMoment && oldMomentAgain) {
    const isClock = areOneMoment(oldMoment, oldMomentAgain, span);
    if (isClock)
      return newMoment?.spelling === oldMoment.spelling && areOneMoment(oldMoment, newMoment, span)
        ? 'same'
        : 'other words';
    if (newMoment) return newMoment.spelling === oldMoment.spelling ? 'same' : 'other looks';
  }
  if (hasChanged(before.values, after.values, (value) => (isNumeric(value) ? 'number' : typeof value)))
    return 'other words';
  if (typeof before.values[0] === 'string') return compareTexts(before.values.map(String), after.values.map(String));
  const oldSizes = before.values.map((value) => Math.abs(Number(value)));
  const newSizes = after.values.map((value) => Math.abs(Number(value)));
  const isFarAbove = (high: number[], low: number[]): boolean =>
    Math.min(...low) > 0 && Math.min(...high) > UNIT_GAP * Math.max(...low);
  const differ =
    isFarAbove(oldSizes, newSizes) ||
    isFarAbove(newSizes, oldSizes) ||
    hasChanged(oldSizes, newSizes, Number.isInteger);
  return differ ? 'other looks' : 'same';
}

/** The old time, written as the new version writes times. Other forms than Unix and UTC times are left as they are. */
function respellMoment(oldValue: Json, newValue: Json, span: TimeSpan): Json | undefined {
  const old = readMoment(oldValue);
  const next = readMoment(newValue);
  if (!old || !next || !areOneMoment(old, next, span)) return undefined;
  if (old.spelling === next.spelling) return oldValue;
  const fraction = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3}|)Z$/.exec(String(newValue))?.[1];
  if (fraction !== undefined) return new Date(old.ms).toISOString().replace(fraction ? /^$/ : /\.\d+/, '');
  const unitsPerSecond = Math.round((Number(newValue) / next.ms) * 1000);
  const time = (old.ms * unitsPerSecond) / 1000;
  if (!(time <= Number.MAX_SAFE_INTEGER)) return undefined;
  const rounded = Number.isInteger(Number(newValue)) ? Math.floor(time) : time;
  return typeof newValue === 'string' ? String(rounded) : rounded;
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
  records: readonly RecordRuns[],
  span: TimeSpan,
): { payloads: Json[]; paths: string[] } {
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
