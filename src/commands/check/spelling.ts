// Tells whether a value that differs on every run, such as an id or a time, is still written the way that it was.

import { equal } from '../../base/json/compare.js';
import type { Location } from '../../base/json/path.js';
import { isNumeric, type Json } from '../../base/json/value.js';
import { type Moment, readMoment } from '../impact/prober.js';

/** From the start of the first run to the end of the last. */
export interface TimeSpan {
  startedAt: number;
  endedAt: number;
}

/** What one place held in two runs of the same code. */
export interface Draws {
  location: Location;
  values: readonly [Json, Json];
}

/** A clock may be cut to whole seconds, or to whole minutes. */
const slackFor = ({ ms }: Moment): number => (ms % 60_000 === 0 ? 60_000 : 1000);
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const WORD = /[\w+=-]+/g;
/** Random numbers of one kind are seldom this many times apart, and those of two units are. */
const UNIT_GAP = 20;

function isTimeOfRun(value: Json, { startedAt, endedAt }: TimeSpan): boolean {
  const moment = readMoment(value);
  return moment !== undefined && moment.ms >= startedAt - slackFor(moment) && moment.ms <= endedAt + 1000;
}

export function movesByItself({ values: [first, second] }: Draws, span: TimeSpan): boolean {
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
export function compareTexts(before: string[], after: string[]): 'same' | 'other words' | 'other looks' {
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
export function compareSpelling(before: Draws, after: Draws, span: TimeSpan): 'same' | 'other words' | 'other looks' {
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
export function respellMoment(oldValue: Json, newValue: Json, span: TimeSpan): Json | undefined {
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
