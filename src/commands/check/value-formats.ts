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

/** The values at one location in two runs of the same code. */
export interface TwoRuns {
  location: Location;
  values: readonly [Json, Json];
}

/** A clock may be cut to whole seconds, or to whole minutes. */
const getClockSlackMs = ({ ms }: Moment): number => (ms % 60_000 === 0 ? 60_000 : 1000);
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const WORD = /[\w+=-]+/g;
/** Two numbers that are more than this many times apart suggest a change of unit, and not chance. */
const UNIT_GAP = 20;

function isTimeOfRun(value: Json, { startedAt, endedAt }: TimeSpan): boolean {
  const moment = readMoment(value);
  return moment !== undefined && moment.ms >= startedAt - getClockSlackMs(moment) && moment.ms <= endedAt + 1000;
}

/** Whether a value differs between two runs, or is the current time. */
export function variesBetweenRuns({ values: [first, second] }: TwoRuns, span: TimeSpan): boolean {
  return !equal(first, second) || isTimeOfRun(first, span);
}

/** Whether two times are no further apart than the runs were. `expires_at` is not the time of the run, but follows it. */
function areOneMoment(a: Moment, b: Moment, { startedAt, endedAt }: TimeSpan): boolean {
  return Math.abs(a.ms - b.ms) <= endedAt - startedAt + Math.max(getClockSlackMs(a), getClockSlackMs(b));
}

/** Whether the old values agree on a trait, the new values agree too, and old differs from new. Less may be chance. */
function hasChanged<T>(before: readonly T[], after: readonly T[], readTrait: (value: T) => unknown): boolean {
  const oldTraits = new Set(before.map(readTrait));
  const newTraits = new Set(after.map(readTrait));
  return oldTraits.size === 1 && newTraits.size === 1 && new Set([...oldTraits, ...newTraits]).size === 2;
}

/** What stays the same between ids of one kind. */
const ID_TRAITS: Readonly<Record<string, (id: string) => unknown>> = {
  prefix: (id) => /^[a-z]+_|^[g-z][a-z]*-|^[A-Z]{2,}[-_]/.exec(id)?.[0],
  endsInUuid: (id) => UUID.test(id),
  isAllDigits: (id) => /^\d+$/.test(id),
  roughLength: (id) => id.length >= 16 && Math.ceil(id.length / 8),
  hasCapitals: (id) => /[A-Z]/.test(id),
};

/** `maybe-changed` may be chance in one record, so it counts only if most records at that path agree. */
type FormatVerdict = 'same' | 'changed' | 'maybe-changed';

/**
 * Compares texts such as `/orders/8f3a…?page=2`. The words that are the same in both old runs must stay. The words that
 * vary, such as the id, must keep their traits.
 */
export function compareTexts(before: string[], after: string[]): FormatVerdict {
  const listWords = (text: string): string[] => text.match(WORD) ?? [];
  const [oldWords = [], oldWordsAgain = []] = before.map(listWords);
  const hasFixedWord =
    oldWords.length === oldWordsAgain.length && oldWords.some((word, i) => word === oldWordsAgain[i]);
  const traitsDiffer = (a: string[], b: string[]): boolean =>
    Object.values(ID_TRAITS).some((trait) => hasChanged(a, b, trait));
  if (!hasFixedWord) return traitsDiffer(before, after) ? 'maybe-changed' : 'same';
  if (hasChanged(before, after, (text) => text.replace(WORD, '_'))) return 'changed';
  let verdict: FormatVerdict = 'same';
  for (const i of oldWords.keys()) {
    const oldValues = before.map((text) => listWords(text)[i] ?? '');
    const newValues = after.map((text) => listWords(text)[i] ?? '');
    if (hasChanged(oldValues, newValues, (word) => word)) return 'changed';
    if (traitsDiffer(oldValues, newValues)) verdict = 'maybe-changed';
  }
  return verdict;
}

/** Whether a time, a text or a number that varies between runs has the same format in both versions. */
export function compareFormats(before: TwoRuns, after: TwoRuns, span: TimeSpan): FormatVerdict {
  const [oldMoment, oldMomentAgain] = before.values.map(readMoment);
  const newMoment = readMoment(after.values[0]);
  if (oldMoment && oldMomentAgain) {
    const isClock = areOneMoment(oldMoment, oldMomentAgain, span);
    if (isClock)
      return newMoment?.format === oldMoment.format && areOneMoment(oldMoment, newMoment, span) ? 'same' : 'changed';
    if (newMoment) return newMoment.format === oldMoment.format ? 'same' : 'maybe-changed';
  }
  if (hasChanged(before.values, after.values, (value) => (isNumeric(value) ? 'number' : typeof value)))
    return 'changed';
  if (typeof before.values[0] === 'string') return compareTexts(before.values.map(String), after.values.map(String));
  const oldSizes = before.values.map((value) => Math.abs(Number(value)));
  const newSizes = after.values.map((value) => Math.abs(Number(value)));
  const isFarAbove = (high: number[], low: number[]): boolean =>
    Math.min(...low) > 0 && Math.min(...high) > UNIT_GAP * Math.max(...low);
  const differ =
    isFarAbove(oldSizes, newSizes) ||
    isFarAbove(newSizes, oldSizes) ||
    hasChanged(oldSizes, newSizes, Number.isInteger);
  return differ ? 'maybe-changed' : 'same';
}

/**
 * The old time in the format of the new value. Undefined if either is not a time, if they are further apart than the
 * runs were, or if the new format is neither a Unix time nor UTC text.
 */
export function convertMoment(oldValue: Json, newValue: Json, span: TimeSpan): Json | undefined {
  const old = readMoment(oldValue);
  const next = readMoment(newValue);
  if (!old || !next || !areOneMoment(old, next, span)) return undefined;
  if (old.format === next.format) return oldValue;
  const fraction = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3}|)Z$/.exec(String(newValue))?.[1];
  if (fraction !== undefined) {
    const text = new Date(old.ms).toISOString();
    return fraction ? text : text.replace(/\.\d+/, '');
  }
  const unitsPerSecond = Math.round((Number(newValue) / next.ms) * 1000);
  const time = (old.ms * unitsPerSecond) / 1000;
  if (Number.isNaN(time) || time > Number.MAX_SAFE_INTEGER) return undefined;
  const rounded = Number.isInteger(Number(newValue)) ? Math.floor(time) : time;
  return typeof newValue === 'string' ? String(rounded) : rounded;
}
