// What a change at one path is, and how to tell its kind from the values that the two versions hold there.
// list-changes.ts finds the paths.

import { getChild } from '../base/json/access.js';
import { distinct, fingerprint } from '../base/json/compare.js';
import { show } from '../base/json/text.js';
import { isNumeric, type Json, type JsonObject, jsonType } from '../base/json/value.js';
import { formatList, formatNumber, normaliseName } from '../base/problems/words.js';
import { makeUpMember } from '../engine/judge/judge.js';
import { parseInstant } from '../project/fields/time.js';
import { inferTextPattern } from '../schema/generate/infer.js';
import { guessUnixTime } from './names.js';
import type { PayloadPair, ValueEdit } from './pair-edits.js';
import { isContainer, isRecordOrMap, type Profile, type VersionProfile } from './profile.js';
import { MANY_RECORDS } from './samples.js';

export type ChangeKind = 'removed' | 'added' | 'retyped' | 'values' | 'optional' | 'scaled' | 'differs';

export interface PathChange {
  node: Profile;
  kind: ChangeKind;
  /** More about the change: `string to boolean`, `100 times as large`. */
  detail?: string | undefined;
  isInSchema?: boolean;
  /** A real pair shows it. */
  isInPair?: boolean;
  /** If it affects only some kinds of object: their `type`s, as `readKind` gives them. */
  inKinds?: Set<string> | undefined;
  /** For `added` and `retyped`: a value of the new version. */
  example?: Json | undefined;
  /** For `removed`: the key that seems to hold its value now. */
  movedTo?: Profile | undefined;
  /** For `removed`: there are too few new samples to be sure. */
  isDoubtful?: boolean;
  /** For `removed`: the key was always null, and the new version seems only to leave nulls out. */
  isOmittedNull?: boolean;
  /** For `scaled`: the numbers that old values may be multiplied by, the likeliest first. */
  factors?: number[];
  /** For `values`: the members that only the new version has, and those that only the old one has. */
  gained?: Json[];
  lost?: Json[];
  /** For `optional`: how the value may now be lacking. */
  gaps?: ('absent' | 'null')[];
}

const MAX_MEMBERS = 12;
const UNIT_RATIOS = [100, 1000, 60, 1024, 10, 3600, 1e4, 1e6, 1024 ** 2, 86_400, 60_000, 1e9, 1024 ** 3];

/** Whether two members of an enum differ at most in their case and separators. */
export function isSameWord(a: Json, b: Json): boolean {
  return normaliseName(String(a)) === normaliseName(String(b));
}

/** An object's "kind" is the value of its `type` key, or '' with none. Only objects of one kind are compared. */
export function readKind(object: JsonObject | undefined): string {
  const type = getChild(object, 'type');
  return typeof type === 'string' ? normaliseName(type) : '';
}

export const withoutNulls = (values: readonly Json[]): Json[] => values.filter((value) => value !== null);
const listTypes = (values: readonly Json[]): string[] => [...new Set(withoutNulls(values).map(describeType))];

function describeType(value: Json): string {
  // An object that is no record or map is the wrapper of a value that could not be opened as embedded JSON.
  return jsonType(value) === 'object' && !isRecordOrMap(value) ? 'plain value' : jsonType(value);
}

function subtract(values: readonly Json[], others: readonly Json[]): Json[] {
  return [...distinct(values, new Set(others.map(fingerprint)))];
}

function describeFactor(factor: number): string {
  return factor >= 1
    ? `${formatNumber(Math.round(factor))} times as large`
    : `${formatNumber(Math.round(1 / factor))} times as small`;
}

/** The ratios of two units that lie within `tolerance` times a measured ratio, the nearest first. */
function listUnitFactors(ratio: number, tolerance: number): number[] {
  const distance = (factor: number): number => Math.abs(Math.log(factor / ratio));
  const factors = UNIT_RATIOS.flatMap((factor) => [factor, 1 / factor]);
  return factors.filter((factor) => distance(factor) < Math.log(tolerance)).sort((a, b) => distance(a) - distance(b));
}

/** The change at one path, from the edits that pairs show there. */
export function classifyEdits(node: Profile, edits: readonly ValueEdit[]): PathChange {
  const change = { node, isInPair: true };
  // An entry of a map or an item of a list that comes or goes is data, and no change of shape.
  if (node.key !== undefined && edits.some(({ next }) => next === undefined)) return { ...change, kind: 'removed' };
  if (node.key !== undefined && edits.every(({ old }) => old === undefined)) {
    return { ...change, kind: 'added', example: edits[0]?.next };
  }
  const isFilled = (edit: ValueEdit): edit is PayloadPair =>
    (edit.old ?? null) !== null && (edit.next ?? null) !== null;
  const filled = edits.filter(isFilled);
  const retyped = filled.find(
    ({ old, next }) => describeType(old) !== describeType(next) || hasNewDateFormat([old], [next]),
  );
  if (retyped) {
    const detail = describeRetyping([retyped.old], [retyped.next]);
    return { ...change, kind: 'retyped', example: retyped.next, detail };
  }
  const [first] = filled;
  if (!first) return { ...change, kind: 'differs' };
  if (isNumeric(first.old)) {
    const [factor] = listUnitFactors(Number(first.next) / Number(first.old), 1.01);
    const fits = ({ old, next }: ValueEdit): boolean => listUnitFactors(Number(next) / Number(old), 1.01)[0] === factor;
    if (factor && filled.every(fits)) return { ...change, kind: 'scaled', detail: describeFactor(factor) };
  }
  const detail = `${show(first.old, 30)} becomes ${show(first.next, 30)}`;
  const isRespelt = typeof first.old === 'string' && filled.every(({ old, next }) => isSameWord(old, next));
  return isRespelt ? { ...change, kind: 'values', detail } : { ...change, kind: 'differs' };
}

/** How a date is written, with 9 for each run of digits: `9-9-9T9:9:9Z`. Undefined for anything but a date. */
function readDateFormat(value: Json): string | undefined {
  if (typeof value !== 'string' || value.length > 40 || !/(?<!\d)(19|20)\d\d(?!\d)/.test(value)) return undefined;
  const hasMonthName =
    /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i.test(value) && !Number.isNaN(Date.parse(value));
  if (!hasMonthName && !/^\d+([-/.])\d+\1\d+($|[T ]\d)/.test(value)) return undefined;
  const format = value.replace(/[a-z]{3,}/gi, 'a').replace(/\d+/g, '9');
  // The sign of an offset is data.
  return parseInstant(value) ? format.replace(/-(?=9:9$)/, '+') : format;
}

function hasNewDateFormat(old: readonly Json[], next: readonly Json[]): boolean {
  const oldFormats = new Set(old.slice(0, 100).map(readDateFormat));
  if (oldFormats.has(undefined)) return false;
  return next.slice(0, 100).every((value) => typeof value === 'string' && !oldFormats.has(readDateFormat(value)));
}

function describeRetyping(old: readonly Json[], next: readonly Json[]): string {
  const before = formatList(listTypes(old), 'or');
  const after = formatList(listTypes(next), 'or');
  return before === after ? `dates like ${show(old[0])} to ones like ${show(next[0])}` : `${before} to ${after}`;
}

/** The likely factors between the numbers of two sets of different records. Empty unless their sizes clearly differ. */
function findScaleFactors(old: readonly Json[], next: readonly Json[]): number[] {
  const sortedSizes = (values: readonly Json[]): number[] =>
    values
      .filter(isNumeric)
      .map((value) => Math.abs(Number(value)))
      .filter((size) => size > 0)
      .sort((a, b) => a - b);
  const quartiles = (sizes: number[]): number[] => [1, 2, 3].map((n) => sizes[Math.floor((sizes.length * n) / 4)] ?? 0);
  const oldSizes = sortedSizes(old);
  const newSizes = sortedSizes(next);
  const [oldLow = 0, oldMiddle = 0, oldHigh = 0] = quartiles(oldSizes);
  const [newLow = 0, newMiddle = 0, newHigh = 0] = quartiles(newSizes);
  const ratio = newMiddle / oldMiddle;
  // One Unix time of each version is enough, since all the times of this century are about the same size.
  if ([oldLow, oldHigh, newLow, newHigh].every(isUnixTime)) {
    const factor = 1000 ** Math.round(Math.log10(ratio) / 3);
    return factor === 1 ? [] : [factor];
  }
  const areApart = newLow > 2 * oldHigh || oldLow > 2 * newHigh;
  if (Math.min(oldSizes.length, newSizes.length) < 10 || !areApart || (ratio < 7 && ratio > 1 / 7)) return [];
  // Another unit stretches the spread of the values too. A counter that has merely grown keeps its spread.
  const stretch = (newHigh - newLow) / (oldHigh - oldLow) / ratio;
  if (stretch < 0.2 || stretch > 5) return [];
  const factors = listUnitFactors(ratio, 2);
  return factors.length > 0 ? factors : [ratio];
}

/** Whether a number could be a time of this century, in seconds or in a finer unit. */
export function isUnixTime(value: number): boolean {
  const seconds = guessUnixTime(value)?.seconds ?? 0;
  return seconds > 9e8 && seconds < 4.1e9;
}

/** The members of an enum: those of the schema, or those of many records that hold only a few different values. */
function listMembers(version: VersionProfile, values: readonly Json[]): Json[] | undefined {
  if (version.schemaMembers) return version.schemaMembers;
  if (values.length < MANY_RECORDS || values.some((value) => isContainer(value) || typeof value === 'boolean'))
    return undefined;
  const members = [...distinct(values)];
  const max = values.some(isNumeric) ? 1 : Math.min(MAX_MEMBERS, values.length / 4);
  return members.length <= max && !members.some((member) => inferTextPattern(String(member))) ? members : undefined;
}

function compareMembers(node: Profile, old: readonly Json[], next: readonly Json[]): PathChange | undefined {
  const oldMembers = listMembers(node.old, old);
  const newMembers = listMembers(node.next, next);
  const change = { node, kind: 'values', isInSchema: node.old.schemaMembers !== undefined } as const;
  if (change.isInSchema && !newMembers && node.next.schemaTypes.length > 0) {
    return { ...change, gained: [makeUpMember(oldMembers?.[0] ?? '')], lost: [], detail: 'may hold any value' };
  }
  const texts = (values: readonly Json[]): Json[] => values.slice(0, 100).filter((value) => typeof value === 'string');
  let gained = subtract(newMembers ?? texts(next), oldMembers ?? texts(old));
  let lost = subtract(oldMembers ?? texts(old), newMembers ?? texts(next));
  if (!oldMembers || !newMembers) {
    // A few records show no enum, but they can show one word in two spellings.
    gained = gained.filter((member) => lost.some((other) => isSameWord(other, member)));
    lost = lost.filter((member) => gained.some((other) => isSameWord(other, member)));
  }
  const listShown = (members: Json[]): string =>
    formatList(
      members.map((member) => show(member)),
      'and',
      4,
    );
  const phrases = [gained.length > 0 && `gains ${listShown(gained)}`, lost.length > 0 && `loses ${listShown(lost)}`];
  const detail = phrases.filter(Boolean).join(', ');
  return detail ? { ...change, gained, lost, detail } : undefined;
}

/** How the values at a path that both versions have differ, apart from what is inside them. */
export function compareValues(node: Profile, old: readonly Json[], next: readonly Json[]): PathChange | undefined {
  const typesOf = (version: VersionProfile, values: readonly Json[]): string[] => {
    const stated = version.schemaTypes.filter((type) => type !== 'null');
    return stated.length > 0 ? stated : listTypes(values);
  };
  const oldTypes = typesOf(node.old, old);
  const newTypes = typesOf(node.next, next);
  if (oldTypes.length > 0 && newTypes.some((type) => !oldTypes.includes(type))) {
    const example = [...next, ...node.listExamples('next')].find((value) => !oldTypes.includes(describeType(value)));
    const detail = `${formatList(oldTypes, 'or')} to ${formatList(newTypes, 'or')}`;
    return { node, kind: 'retyped', example, detail, isInSchema: node.next.schemaTypes.length > 0 };
  }
  if (old.length > 0 && next.length > 0 && hasNewDateFormat(old, next)) {
    return { node, kind: 'retyped', example: next[0], detail: describeRetyping(old, next) };
  }
  const factors = findScaleFactors(old, next);
  if (factors[0]) return { node, kind: 'scaled', factors, detail: describeFactor(factors[0]) };
  return compareMembers(node, old, next);
}
